#include "orchestrator/fleet/suite_settings.hpp"

#include "model/codec.hpp"
#include "model/params.hpp"
#include "model/units.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::fleet {

namespace {

Facts common_settings(const Suite& suite) {
    return {{"mode", std::string(name_of(suite.mode))},
            {"duration", format_seconds(suite.duration_s)},
            {"gpu_timing", std::string(name_of(suite.technique.gpu_timing))},
            {"seed", std::to_string(suite.technique.seed)},
            {"repeats", std::to_string(suite.technique.repeats)},
            {"precision", format_share(suite.technique.precision)},
            {"sample_time", format_seconds(suite.technique.sample_time_s)}};
}

}  // namespace

Facts settings_of(const Suite& suite, std::string_view separator) {
    Facts settings = common_settings(suite);
    for (const Task& task : suite.tasks)
        for (const auto& [key, values] : task.settings)
            settings[task.benchmark + "." + key] = text::join(values, separator);
    return settings;
}

std::string work_of(const RunInfo& run, std::string_view benchmark, std::string_view params) {
    if (run.origin == Origin::imported) return "imported";
    Facts settings = common_settings(run.suite);
    const Params swept = split_params(params);
    for (const Task& task : run.suite.tasks)
        if (task.benchmark == benchmark)
            for (const auto& [key, values] : task.settings)
                if (!swept.contains(key))
                    settings[task.benchmark + "." + key] = text::join(values, ",");
    for (SiteCommand command : run.suite.commands) {
        command.timeout_s = 0;
        if (command.task() == benchmark) settings["command"] = encode(command);
    }
    return join_params(settings);
}

const std::string& RunWorks::work_in(std::size_t run, std::string_view benchmark) {
    const auto [known, is_new] = works_.try_emplace({run, benchmark});
    if (is_new) known->second = work_of(runs_[run], benchmark);
    return known->second;
}

}  // namespace shakedown::fleet
