#pragma once

/// All that `shakedown` needs of MPI, in terms that do not depend on an mpi.h. A module is
/// mpi_module.cpp compiled for one ABI. Of the calls for messages, only `start` and `finish` wait
/// for other ranks.
namespace shakedown::cluster {

/// Room for an MPI_Request, MPI_Message or MPI_Comm: a pointer in Open MPI, an int in MPICH.
using MpiHandle = void*;

struct MpiEnvelope {
    MpiHandle message = nullptr;
    int source = 0;
    int tag = 0;
    int size = 0;
};

enum class MpiProgress { under_way, done, failed };

/// Each function that gives a bool gives false on failure.
struct MpiModule {
    bool (*start)(int* rank, int* ranks);
    void (*finish)();
    bool (*send)(const char* bytes, int size, int to, int tag, MpiHandle* request);
    /// False too if no message is there.
    bool (*probe)(MpiEnvelope* envelope);
    bool (*receive)(char* bytes, MpiEnvelope* envelope, MpiHandle* request);
    bool (*gather_to_all)(const char* own, int size, char* all, MpiHandle* request);
    MpiProgress (*test)(MpiHandle* request);

    // For the all-reduce that is measured. These wait for all of the group, as a site's jobs do.
    bool (*allow_groups)();  // every rank calls it, once
    bool (*join_group)(const int* ranks, int count, MpiHandle* group);
    void (*leave_group)(MpiHandle* group);
    bool (*sum)(const float* terms, float* sums, int count, MpiHandle* group);
    bool (*most)(double* value, MpiHandle* group);
};

/// The name of a module's one symbol. Its number changes with the struct.
inline constexpr const char* mpi_module_symbol = "shakedown_mpi_module_2";

}  // namespace shakedown::cluster
