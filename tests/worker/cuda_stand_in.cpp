// A stand-in for a libcuda.so.1 that does not start: every call but that for its version fails with
// the error that CUDA_STAND_IN holds. The runtime finds them all through cuGetProcAddress.
#include <cstdint>
#include <cstdlib>
#include <string_view>

extern "C" {

int cuInit(unsigned /*flags*/) {
    const char* code = std::getenv("CUDA_STAND_IN");
    return code == nullptr ? 999 : static_cast<int>(std::strtol(code, nullptr, 10));
}

int cuDriverGetVersion(int* version) {
    *version = 99000;
    return 0;
}

int cuGetProcAddress(const char* name, void** function, int /*version*/, std::uint64_t /*flags*/) {
    const std::string_view wanted = name;
    *function = wanted == "cuGetProcAddress"     ? reinterpret_cast<void*>(cuGetProcAddress)
                : wanted == "cuDriverGetVersion" ? reinterpret_cast<void*>(cuDriverGetVersion)
                                                 : reinterpret_cast<void*>(cuInit);
    return 0;
}

int cuGetProcAddress_v2(const char* name, void** function, int version, std::uint64_t flags) {
    return cuGetProcAddress(name, function, version, flags);
}

}  // extern "C"
