#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "model/metric.hpp"
#include "model/names.hpp"
#include "model/subject.hpp"

namespace shakedown {

/// What `import` reads, and a command's `parser`.
enum class ImportFormat { csv, nccl_tests, nvbandwidth, dcgmi, hpl, gpu_burn };
constexpr auto names_of(ImportFormat) {
    return words("csv", "nccl-tests", "nvbandwidth", "dcgmi", "hpl", "gpu-burn");
}

enum class CommandScope { device, node, cluster };
constexpr auto names_of(CommandScope) {
    return words("device", "node", "cluster");
}

inline constexpr std::string_view site_prefix = "site.";

/// `site.stream`: the task of a site's own test, and the start of its metrics' names.
inline std::string site_task(std::string_view name) {
    return std::string(site_prefix).append(name);
}

/// A number in a command's output.
struct FigurePattern {
    std::string metric;   // after `site.NAME.`
    std::string pattern;  // a regular expression with one group
    std::string unit;
    Better better = Better::neither;

    bool operator==(const FigurePattern&) const = default;
    static auto fields(auto& f) { return std::tie(f.metric, f.pattern, f.unit, f.better); }
};

/// One of a suite's `commands`. A run stores it for the record, and it is never run from there.
struct SiteCommand {
    std::string name;
    CommandScope scope = CommandScope::node;
    std::vector<std::string> run;
    double timeout_s = 600;
    std::optional<ImportFormat> parser;
    std::vector<FigurePattern> figures;

    std::string task() const { return site_task(name); }

    /// Whether the other gives the same figures, given time.
    bool does_work_of(const SiteCommand& other) const {
        return name == other.name && scope == other.scope && run == other.run &&
               parser == other.parser && figures == other.figures;
    }

    bool operator==(const SiteCommand&) const = default;
    static auto fields(auto& c) {
        return std::tie(c.name, c.scope, c.run, c.timeout_s, c.parser, c.figures);
    }
};

enum class OutputStream { output, errors };
constexpr auto names_of(OutputStream) {
    return words("stdout", "stderr");
}

/// What a command printed to one stream.
struct CommandOutput {
    std::string device;
    std::string task;
    double started = 0;  // as its Measurement
    OutputStream stream = OutputStream::output;
    std::uint64_t printed_bytes = 0;  // more than `text` has, where its middle is left out
    std::string text;
    Subject subject;

    static auto fields(auto& o) {
        return std::tie(o.device, o.task, o.started, o.stream, o.printed_bytes, o.text, o.subject);
    }
};

}  // namespace shakedown
