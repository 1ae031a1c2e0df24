#pragma once

#include <string>

namespace shakedown::worker::fabric {

/// A library of the site's. It stays loaded for good, since it starts threads and hooks `mmap`.
/// What is missing throws kernels::Unsupported, in the loader's words.
class Library {
public:
    /// Becomes a pointer to whichever function it is assigned to.
    struct Symbol {
        template <class Function>
        operator Function*() const {
            return reinterpret_cast<Function*>(address);
        }
        void* address;
    };

    explicit Library(const char* file);

    Symbol find(const char* name) const;
    std::string path() const;

private:
    void* module_;
};

}  // namespace shakedown::worker::fabric
