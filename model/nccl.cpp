#include "model/nccl.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "model/text.hpp"

namespace shakedown {

std::string NcclFile::version() const {
    const int major = code < 10'000 ? 1'000 : 10'000;  // 2.9 gave the minor a second digit
    return fmt::format("{}.{}.{}", code / major, code % major / 100, code % 100);
}

std::optional<NcclFile> load_nccl() {
    const auto under = [](const char* variable, const char* folder) {
        const std::string home = environment(variable);
        return home.empty() ? home : home + folder;
    };
    for (const std::string& folder :
         {std::string(), under("NCCL_HOME", "/lib/"), under("CUDA_HOME", "/lib64/"),
          std::string("/usr/local/cuda/lib64/")}) {
        void* module =
            dlopen((folder + "libnccl.so.2").c_str(), RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
        if (module == nullptr) continue;
        NcclFile file{.module = {module, dlclose}};
        void* symbol = dlsym(module, "ncclGetVersion");
        Dl_info origin{};
        if (symbol == nullptr || dladdr(symbol, &origin) == 0) continue;
        file.path = origin.dli_fname;
        reinterpret_cast<int (*)(int*)>(symbol)(&file.code);
        return file;
    }
    return std::nullopt;
}

}  // namespace shakedown
