#pragma once

#include <string>

#include "model/exit_status.hpp"

namespace shakedown::config {

/// The message of the InputError that the action throws.
template <class Action>
std::string refusal(const Action& action) {
    try {
        action();
    } catch (const InputError& error) {
        return error.what();
    }
    return "it was accepted";
}

}  // namespace shakedown::config
