#pragma once

#include <map>

#include "model/facts.hpp"
#include "model/report.hpp"

namespace shakedown::fleet {

/// The settings that bear on a suite's figures, by their keys for `run --set`. The values of a list
/// stand between `separator`s.
Facts settings_of(const Suite& suite, std::string_view separator);

/// Equal for two runs only if they do a benchmark in the same way, the timeout aside. For a single
/// result, give its `params`: which other points a sweep had is then no difference. A table does
/// not say how its figures were taken, so an import is the same work only as another import.
std::string work_of(const RunInfo& run, std::string_view benchmark, std::string_view params = {});

/// Compares `work_of` between a fleet's runs, and works each out once.
class RunWorks {
public:
    explicit RunWorks(const std::vector<RunInfo>& runs) : runs_(runs) {}

    /// `benchmark` must outlive this.
    bool are_same(std::size_t run, std::size_t other, std::string_view benchmark) {
        return run == other || work_in(run, benchmark) == work_in(other, benchmark);
    }

private:
    const std::string& work_in(std::size_t run, std::string_view benchmark);

    const std::vector<RunInfo>& runs_;
    std::map<std::pair<std::size_t, std::string_view>, std::string> works_;
};

}  // namespace shakedown::fleet
