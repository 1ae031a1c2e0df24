#include "worker/fabric/library.hpp"

#include <dlfcn.h>
#include <link.h>

#include "kernels/device/errors.hpp"

namespace shakedown::worker::fabric {

Library::Library(const char* file) : module_(dlopen(file, RTLD_NOW | RTLD_GLOBAL)) {
    if (module_ == nullptr) throw kernels::Unsupported(dlerror());
}

Library::Symbol Library::find(const char* name) const {
    void* address = dlsym(module_, name);
    if (address == nullptr) throw kernels::Unsupported(path() + " lacks " + name);
    return {address};
}

std::string Library::path() const {
    const link_map* map = nullptr;
    return dlinfo(module_, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0 ? map->l_name : "";
}

}  // namespace shakedown::worker::fabric
