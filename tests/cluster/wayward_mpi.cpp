// A stand-in for an MPI that crashes, hangs, or was built for GPUs. It comes before the real one,
// and works in the folder that WAYWARD_MPI names:
//
//   crash     if it is there, the rank that removes it crashes
//   hang      if it is there, no rank comes back from MPI_Finalize
//   stall     if it is there, no all-reduce of an array comes back
//   miscount  if it is there, such an all-reduce gives one wrong sum
//   seen-PID  is written with the environment that the MPI starts in

#include <dlfcn.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <string>

namespace {

std::string in_folder(const std::string& name) {
    const char* folder = std::getenv("WAYWARD_MPI");
    return std::string(folder != nullptr ? folder : ".") + '/' + name;
}

}  // namespace

extern "C" int MPI_Finalize() {
    while (access(in_folder("hang").c_str(), F_OK) == 0) sleep(1);
    return reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "PMPI_Finalize"))();
}

/// With Open MPI's handles, which are pointers.
extern "C" int MPI_Allreduce(const void* in, void* out, int count, void* type, void* op,
                             void* group) {
    while (count > 1 && access(in_folder("stall").c_str(), F_OK) == 0) sleep(1);
    const int status = reinterpret_cast<decltype(&MPI_Allreduce)>(
        dlsym(RTLD_DEFAULT, "PMPI_Allreduce"))(in, out, count, type, op, group);
    if (count > 7 && access(in_folder("miscount").c_str(), F_OK) == 0)
        ++static_cast<float*>(out)[7];
    return status;
}

extern "C" int MPI_Init_thread(int* argc, char*** argv, int wanted, int* given) {
    if (unlink(in_folder("crash").c_str()) == 0) {
        std::signal(SIGSEGV, SIG_DFL);
        std::raise(SIGSEGV);
    }
    std::ofstream seen(in_folder("seen-" + std::to_string(getpid())));
    for (char** entry = environ; *entry != nullptr; ++entry) seen << *entry << '\n';
    seen.close();
    return reinterpret_cast<decltype(&MPI_Init_thread)>(dlsym(RTLD_DEFAULT, "PMPI_Init_thread"))(
        argc, argv, wanted, given);
}
