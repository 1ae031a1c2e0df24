#include "orchestrator/analysis/suite_settings.hpp"

#include "model/units.hpp"
#include "orchestrator/terminal/text.hpp"

namespace shakedown::analysis {

Facts settings_of(const Suite& suite, std::string_view separator) {
    Facts settings = {{"mode", std::string(name_of(suite.mode))},
                      {"duration", format_seconds(suite.duration_s)},
                      {"gpu_timing", std::string(name_of(suite.technique.gpu_timing))},
                      {"seed", std::to_string(suite.technique.seed)},
                      {"repeats", std::to_string(suite.technique.repeats)},
                      {"precision", format_share(suite.technique.precision)},
                      {"sample_time", format_seconds(suite.technique.sample_time_s)}};
    for (const Task& task : suite.tasks)
        for (const auto& [key, values] : task.settings)
            settings[task.benchmark + "." + key] = terminal::join(values, separator);
    return settings;
}

}  // namespace shakedown::analysis
