#include "orchestrator/output/html/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "model/params.hpp"
#include "model/port.hpp"
#include "model/statistics.hpp"
#include "model/text.hpp"
#include "model/units.hpp"
#include "orchestrator/text/findings.hpp"
#include "orchestrator/text/words.hpp"
#include "orchestrator/unicode/unicode.hpp"

namespace shakedown::html {
namespace {

std::string spelt(std::string_view word) {
    constexpr auto abbreviations =
        words("API", "CPU", "CUDA", "ECC", "HDF5", "L1", "L2", "L3", "MIG", "MPI", "MPS", "NCCL",
              "NUMA", "NVLink", "NVLinks", "NVSwitch", "OpenCL", "OS", "PCI", "PCIe", "Slurm", "SM",
              "SRAM", "VBIOS", "Xid", "UCX", "RDMA", "RoCE", "InfiniBand");
    for (const std::string_view abbreviation : abbreviations)
        if (lower_case(abbreviation) == word) return std::string(abbreviation);
    return word == "args" ? "arguments" : std::string(word);
}

std::string spelt_out(std::string_view name) {
    std::vector<std::string> pieces;
    for (const std::string_view word : split(name, '_')) pieces.push_back(spelt(word));
    return text::join(pieces, " ");
}

/// A parameter's name may end in its unit. Its value is the user's text: `region=us`.
std::string key_name(std::string_view key) {
    return key.ends_with("_us") ? spelt_out(key.substr(0, key.size() - 3)) + " µs" : spelt_out(key);
}

/// A word mostly speaks for itself, and a number never does.
std::string parameter_name(const std::string& key, const std::string& value) {
    constexpr auto bare = words("", "yes", "no", "on", "off", "none", "auto", "all");
    constexpr auto nouns = words("api", "kernel", "memory");
    const auto number = to_number(value);
    if (number && names_bytes(key)) return text::byte_size(*number);
    const bool is_numeric = to_number(value.substr(0, value.find(".."))).has_value();
    if (is_numeric || std::ranges::count(bare, value) > 0) return key_name(key) + " " + value;
    if (std::ranges::count(nouns, key) > 0) return spelt_out(value) + " " + spelt_out(key);
    return spelt_out(value);
}

struct UnitSuffix {
    std::string_view suffix;
    std::string_view unit;
};

const UnitSuffix* unit_suffix_of(std::string_view name) {
    static constexpr std::array suffixes{UnitSuffix{"_bytes", "bytes"}, UnitSuffix{"_mhz", "MHz"},
                                         UnitSuffix{"_w", "W"}, UnitSuffix{"_gbit_s", "Gbit/s"}};
    for (const UnitSuffix& known : suffixes)
        if (name.ends_with(known.suffix)) return &known;
    return nullptr;
}

}  // namespace

std::string unit_name(std::string_view unit) {
    return std::string(unit == "us" ? "µs" : unit);
}

std::string amount(double value, std::string_view unit) {
    return text::quantity(value, unit_name(unit));
}

std::string against_reference(double worse_by) {
    if (!has_value(worse_by)) return "";
    const double tenths = std::round(worse_by * -1000);  // a column of like digits is calmer
    if (tenths == 0) return "0%";
    std::string text = std::abs(tenths) < 100 ? fmt::format("{:+.1f}%", tenths / 10)
                                              : text::signed_percent(-worse_by);
    return text.starts_with('-') ? text.replace(0, 1, "−") : text;
}

std::string worse_or_better(double worse_by) {
    if (!has_value(worse_by)) return "";
    if (worse_by == 0) return "none";
    return text::percent(std::abs(worse_by)) + (worse_by > 0 ? " worse" : " better");
}

std::string backend_name(std::string_view backend) {
    return spelt(backend);
}

std::string_view direction_of(Better better) {
    if (better == Better::neither) return "";
    return better == Better::lower ? "lower is better" : "higher is better";
}

std::string title_of(const Metric& metric) {
    return metric.title.empty() ? metric.name : metric.title;
}

std::string capitalised(std::string text) {
    if (!text.empty() && text[0] >= 'a' && text[0] <= 'z')
        text[0] = static_cast<char>(text[0] - 'a' + 'A');
    return text;
}

std::string heading_from(std::string_view name) {
    return capitalised(key_name(name));
}

bool names_bytes(std::string_view name) {
    return name.ends_with("bytes");
}

std::string axis_name(std::string_view parameter) {
    return parameter == "bytes" ? "size" : key_name(parameter);
}

std::string variant_name(std::string_view params, std::string_view backend) {
    std::vector<std::string> pieces;
    for (const auto& [key, value] : split_params(params))
        if (value != backend) pieces.push_back(parameter_name(key, value));
    return text::join(pieces, ", ");
}

std::string variant_of(const Key& key) {
    return dotted({backend_name(key.backend), variant_name(key.params, key.backend)});
}

std::string suite_of(const RunInfo& run) {
    if (run.suite.name.empty()) return "";
    const std::string only = text::in_words(run.suite.only);
    return run.suite.name + " suite" + (only.empty() ? "" : ", only " + only);
}

std::string title_of(const std::string& metric, const Fleet& fleet) {
    const auto found = fleet.metrics.find(metric);
    return found == fleet.metrics.end() ? metric : title_of(found->second);
}

std::string title_of(const Finding& finding, const Fleet& fleet) {
    const std::string title = title_of(finding.figure.metric, fleet);
    if (title == finding.figure.metric) return {};
    const std::string variant = variant_of(finding.figure);
    return variant.empty() ? title : title + " (" + variant + ")";
}

std::string sentence_of(const Finding& finding, const Fleet& fleet) {
    return text::sentence(finding, title_of(finding, fleet));
}

std::string dotted(std::initializer_list<std::string_view> pieces) {
    std::string text;
    for (const std::string_view piece : pieces)
        if (!piece.empty()) text.append(text.empty() ? "" : " · ").append(piece);
    return text;
}

std::string shortened(std::string_view text, std::size_t most) {
    if (text.size() <= most) return std::string(text);
    return std::string(unicode::first_bytes(text, most)) + "…";
}

std::string fact_title(std::string_view name) {
    if (const UnitSuffix* known = unit_suffix_of(name)) name.remove_suffix(known->suffix.size());
    return heading_from(name);
}

std::string fact_value(const Facts& facts, std::string_view name) {
    if (name == port_fact::link_layer) return spelt(fact(facts, name));
    if (name == device_fact::nvlinks && fact(facts, name) != unavailable) {
        const auto links = split(fact(facts, name), ' ');
        return fmt::format("{} of {} up", std::ranges::count(links, "up"), links.size());
    }
    const UnitSuffix* known = unit_suffix_of(name);
    const double number = numeric_fact(facts, name);
    return known && has_value(number) ? amount(number, known->unit)
                                      : shortened(fact(facts, name), 120);
}

}  // namespace shakedown::html
