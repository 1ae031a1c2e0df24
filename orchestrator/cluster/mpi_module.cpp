#include "orchestrator/cluster/mpi_module.hpp"

#include <mpi.h>

namespace shakedown::cluster {
namespace {

template <class Handle>
Handle* as(MpiHandle* room) {
    static_assert(alignof(Handle) <= alignof(MpiHandle));
    return reinterpret_cast<Handle*>(room);
}

bool start(int* rank, int* ranks) {
    int threading = MPI_THREAD_SINGLE;
    return MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threading) == MPI_SUCCESS &&
           threading >= MPI_THREAD_SERIALIZED &&
           MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN) == MPI_SUCCESS &&
           MPI_Comm_rank(MPI_COMM_WORLD, rank) == MPI_SUCCESS &&
           MPI_Comm_size(MPI_COMM_WORLD, ranks) == MPI_SUCCESS;
}

void finish() {
    MPI_Finalize();
}

bool send(const char* bytes, int size, int to, int tag, MpiHandle* request) {
    return MPI_Isend(bytes, size, MPI_BYTE, to, tag, MPI_COMM_WORLD, as<MPI_Request>(request)) ==
           MPI_SUCCESS;
}

bool probe(MpiEnvelope* envelope) {
    int found = 0;
    MPI_Status status{};
    MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found,
                as<MPI_Message>(&envelope->message), &status);
    if (found == 0) return false;
    envelope->source = status.MPI_SOURCE;
    envelope->tag = status.MPI_TAG;
    return MPI_Get_count(&status, MPI_BYTE, &envelope->size) == MPI_SUCCESS;
}

bool receive(char* bytes, MpiEnvelope* envelope, MpiHandle* request) {
    return MPI_Imrecv(bytes, envelope->size, MPI_BYTE, as<MPI_Message>(&envelope->message),
                      as<MPI_Request>(request)) == MPI_SUCCESS;
}

bool gather_to_all(const char* own, int size, char* all, MpiHandle* request) {
    return MPI_Iallgather(own, size, MPI_BYTE, all, size, MPI_BYTE, MPI_COMM_WORLD,
                          as<MPI_Request>(request)) == MPI_SUCCESS;
}

MpiProgress test(MpiHandle* request) {
    int done = 0;
    if (MPI_Test(as<MPI_Request>(request), &done, MPI_STATUS_IGNORE) != MPI_SUCCESS)
        return MpiProgress::failed;
    return done != 0 ? MpiProgress::done : MpiProgress::under_way;
}

/// Open MPI forms a group by messages on its parent, which `probe` would take for its own.
MPI_Comm parent_of_groups;

bool allow_groups() {
    return MPI_Comm_dup(MPI_COMM_WORLD, &parent_of_groups) == MPI_SUCCESS;
}

bool join_group(const int* ranks, int count, MpiHandle* group) {
    MPI_Group world = MPI_GROUP_NULL;
    MPI_Group some = MPI_GROUP_NULL;
    return MPI_Comm_group(parent_of_groups, &world) == MPI_SUCCESS &&
           MPI_Group_incl(world, count, ranks, &some) == MPI_SUCCESS &&
           MPI_Comm_create_group(parent_of_groups, some, 0, as<MPI_Comm>(group)) == MPI_SUCCESS &&
           MPI_Group_free(&some) == MPI_SUCCESS && MPI_Group_free(&world) == MPI_SUCCESS;
}

void leave_group(MpiHandle* group) {
    MPI_Comm_free(as<MPI_Comm>(group));
}

bool sum(const float* terms, float* sums, int count, MpiHandle* group) {
    return MPI_Allreduce(terms, sums, count, MPI_FLOAT, MPI_SUM, *as<MPI_Comm>(group)) ==
           MPI_SUCCESS;
}

bool most(double* value, MpiHandle* group) {
    const double own = *value;
    return MPI_Allreduce(&own, value, 1, MPI_DOUBLE, MPI_MAX, *as<MPI_Comm>(group)) == MPI_SUCCESS;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const MpiModule shakedown_mpi_module_2{
    start, finish,       send,       probe,       receive, gather_to_all,
    test,  allow_groups, join_group, leave_group, sum,     most};

}  // namespace shakedown::cluster
