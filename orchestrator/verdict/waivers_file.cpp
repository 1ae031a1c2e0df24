#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <optional>
#include <set>

#include "model/text.hpp"
#include "orchestrator/verdict/checks.hpp"
#include "orchestrator/verdict/rules_file.hpp"
#include "orchestrator/verdict/yaml_values.hpp"

namespace shakedown::verdict {
namespace {

std::optional<double> day_in_format(const std::string& text, const char* format) {
    std::tm day{};
    const char* rest = strptime(text.c_str(), format, &day);
    // A spreadsheet adds a time of day.
    const bool is_whole =
        rest != nullptr &&
        (*rest == '\0' ||
         ((*rest == 'T' || *rest == ' ') && std::string_view(rest).find(':') != std::string::npos));
    if (!is_whole || day.tm_year < 2000 - 1900) return std::nullopt;
    const int day_of_month = day.tm_mday;
    const auto start = static_cast<double>(timegm(&day));  // makes 1 July of 31 June
    return day.tm_mday == day_of_month ? std::optional(start) : std::nullopt;
}

/// The start of the day, in UTC.
double parse_day(const std::string& text) {
    std::set<double> readings;
    for (const char* format :
         {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y",
          "%m-%d-%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y", "%Y%m%d"})
        if (const auto day = day_in_format(std::string(trim(text)), format);
            day && (std::string_view(format) != "%Y%m%d" || text.size() == 8))
            readings.insert(*day);
    if (readings.size() == 1) return *readings.begin();
    throw InputError(
        fmt::format("`{}` {}; write it as YYYY-MM-DD", config::excerpt(text),
                    readings.empty() ? "is not a date" : "may have the day or the month first"));
}

/// An empty one would match everything, or explain nothing.
std::string filled_text(const config::Node& value) {
    const std::string_view text = trim(value.text());
    if (text.empty()) value.refuse_value("the value is missing");
    return std::string(text);
}

std::string filled_text_in(const config::Node& map, std::string_view key) {
    const config::Node* value = map.find(key);
    return value == nullptr ? "" : filled_text(*value);
}

std::string one_of(const config::Node& value, const std::vector<std::string_view>& names,
                   std::string_view what) {
    const std::string text = filled_text(value);
    for (const std::string_view name : names)
        if (config::same_word(name, text)) return std::string(name);
    value.refuse_value(fmt::format(
        "`{}` is not {}{}", config::excerpt(text), what,
        names.empty() ? "" : fmt::format("; the nearest is `{}`", config::nearest(text, names))));
}

std::string rule_to_waive(const config::Node& value) {
    for (const Rule never : {rule::wrong_answer, rule::split_vote, rule::replaced})
        if (config::same_word(trim(value.text()), never.name))
            value.refuse_value(
                fmt::format("`{}` cannot be waived; exchange the GPU, and name it under `replaced`",
                            never.name));
    std::vector<std::string_view> names = health_rule_names();
    for (const Rule each : rule::waivable) names.push_back(each.name);
    return one_of(value, names, "a rule that can be waived");
}

Waiver read_waiver(const config::Node& node, const std::vector<std::string_view>& clauses) {
    node.allow_keys(
        {"nodes", "device", "port", "switch", "rule", "metric", "limit", "reason", "until"});
    Waiver waiver{.place = place_of(node),
                  .nodes = nodes_in(node),
                  .device = filled_text_in(node, "device"),
                  .port = filled_text_in(node, "port"),
                  .network_switch = filled_text_in(node, "switch"),
                  .rule = std::string(rule::limit.name),
                  .metric = filled_text_in(node, "metric")};
    const config::Node* clause = node.find("limit");
    if (clause == nullptr || node.find("rule") != nullptr)
        waiver.rule = rule_to_waive(node.at("rule"));
    if (clause != nullptr) {
        waiver.clause = one_of(*clause, clauses, "the name of a limit");
        if (waiver.rule != rule::limit.name) clause->refuse_value("goes only with `rule: limit`");
    }
    waiver.reason = filled_text(node.at("reason"));
    waiver.until = node.at("until").read(parse_day);
    return waiver;
}

}  // namespace

std::vector<ReplacedDevice> read_replaced(const config::Node& list) {
    std::vector<ReplacedDevice> replaced;
    for (const config::Node& item : list.items()) {
        item.allow_keys({"device", "reason"});
        // A baseboard's eight GPUs go back for one reason.
        const config::Node& devices = item.at("device");
        if (devices.items().empty()) devices.refuse_value("the value is missing");
        for (const config::Node& device : devices.items())
            replaced.push_back(
                {place_of(item), filled_text(device), filled_text_in(item, "reason")});
    }
    return replaced;
}

std::vector<Waiver> read_waivers(const config::Node& list, const std::vector<Limit>& limits) {
    std::vector<std::string_view> clauses;
    for (const Limit& limit : limits)
        if (!limit.name.empty()) clauses.emplace_back(limit.name);
    limit_hosts(list);
    std::vector<Waiver> waivers;
    for (const config::Node& item : list.items()) waivers.push_back(read_waiver(item, clauses));
    return waivers;
}

}  // namespace shakedown::verdict
