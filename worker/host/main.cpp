#include "worker/host/backend.hpp"
#include "worker/serve.hpp"

int main() {
    return shakedown::worker::serve(*shakedown::worker::host::make_backend());
}
