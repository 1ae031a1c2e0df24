#include "orchestrator/verdict/rules_file.hpp"

#include <algorithm>

#include "model/clock.hpp"
#include "model/embedded_file.hpp"
#include "model/text.hpp"
#include "model/units.hpp"
#include "orchestrator/config/yaml.hpp"
#include "orchestrator/store/files.hpp"
#include "orchestrator/verdict/checks.hpp"
#include "orchestrator/verdict/yaml_values.hpp"

namespace shakedown {
extern const EmbeddedFiles built_in_rules;
}

namespace shakedown::verdict {
namespace {

bool is_optional(const config::Node& entry) {
    const config::Node* optional = entry.find("optional");
    return optional != nullptr && optional->flag();
}

void read_share(const config::Node& map, std::string_view key, double& share) {
    if (const config::Node* value = map.find(key)) share = tolerance_in(*value);
}

void read_count(const config::Node& map, std::string_view key, std::uint64_t& count) {
    const config::Node* value = map.find(key);
    if (value == nullptr) return;
    count = value->read(parse_count);
    if (count == 0) value->refuse_value("must be at least 1, or every GPU would fail");
}

double tolerance_or_auto(const config::Node& value) {
    return config::same_word(value.text(), "auto") ? no_value : tolerance_in(value);
}

/// The more of a name is spelt out, the narrower it is. Of two alike, the stricter comes first.
auto breadth_of(const MetricTolerance& tolerance) {
    const auto is_spelt = [](char letter) { return letter != '*' && letter != '?'; };
    return std::pair(-std::ranges::count_if(tolerance.pattern, is_spelt), tolerance.share);
}

void read_tolerance(const config::Node& node, Rules& rules) {
    if (node.kind == config::Node::Kind::scalar) {
        rules.device_tolerance = rules.host_tolerance = tolerance_or_auto(node);
        return;
    }
    node.allow_keys({"device", "host", "gross", "metrics"});
    read_share(node, "gross", rules.gross_loss);
    if (rules.gross_loss >= 1) node.at("gross").refuse_value("must be less than 100%");
    if (const config::Node* value = node.find("device"))
        rules.device_tolerance = tolerance_or_auto(*value);
    if (const config::Node* value = node.find("host"))
        rules.host_tolerance = tolerance_or_auto(*value);
    if (const config::Node* metrics = node.find("metrics"))
        for (const config::Node& entry : metrics->entries())
            rules.metric_tolerances.push_back({place_of(entry), entry.key, tolerance_in(entry)});
    std::ranges::sort(rules.metric_tolerances, {}, breadth_of);
}

void read_hardware(const config::Node& node, Rules& rules) {
    node.allow_keys({"level", "warn", "fail"});
    if (const config::Node* level = node.find("level")) rules.hardware = level->named<Severity>();
    read_share(node, "warn", rules.hardware_warn);
    read_share(node, "fail", rules.hardware_fail);
}

void read_peers(const config::Node& node, Rules& rules) {
    node.allow_keys({"distance", "min_group", "tail"});
    if (const config::Node* distance = node.find("distance")) {
        rules.distance = distance->number();
        if (rules.distance <= 0) distance->refuse_value("must be more than 0");
    }
    if (const config::Node* least = node.find("min_group")) {
        rules.min_group = least->read(parse_count);
        if (rules.min_group < 3) least->refuse_value("must be at least 3: two make no majority");
    }
    read_share(node, "tail", rules.tail);
}

void read_health(const config::Node& node, Rules& rules) {
    const std::vector<std::string_view> names = health_rule_names();
    node.allow_keys({names.begin(), names.end()});
    for (const std::string_view name : names) {
        const config::Node* severity = node.find(name);
        if (severity == nullptr) continue;
        rules.health[name] = severity->named<Severity>();
        // A site that names a rule means it everywhere, unless its `health_check` says otherwise.
        rules.health_check.erase(std::string(name));
    }
}

void read_health_check(const config::Node& node, Rules& rules) {
    for (const config::Node& entry : node.entries())
        rules.health_check[lower_case(entry.key)] = entry.named<Severity>();
}

void read_thresholds(const config::Node& node, Rules& rules) {
    node.allow_keys({"slowdown_warn", "slowdown_fail", "falling_load", "shared_core",
                     "corrected_error_storm", "retired_pages", "remapped_rows",
                     "application_xids"});
    read_share(node, "slowdown_warn", rules.slowdown_warn);
    read_share(node, "slowdown_fail", rules.slowdown_fail);
    read_share(node, "falling_load", rules.falling_load);
    read_share(node, "shared_core", rules.shared_core);
    read_count(node, "corrected_error_storm", rules.corrected_error_storm);
    read_count(node, "retired_pages", rules.retired_pages);
    read_count(node, "remapped_rows", rules.remapped_rows);
    if (rules.falling_load < fleet::least_fall)
        node.at("falling_load").refuse_value("must be at least " + format_share(fleet::least_fall));
    if (const config::Node* xids = node.find("application_xids")) {
        rules.application_xids.clear();
        for (const config::Node& xid : xids->items())
            rules.application_xids.push_back(xid.read(parse_count));
    }
}

Limit read_limit(const config::Node& node) {
    node.allow_keys(
        {"name", "model", "metric", "params", "backend", "unit", "min", "max", "optional"});
    Limit limit{.place = place_of(node),
                .model = text_in(node, "model"),
                .metric = node.at("metric").text(),
                .params = params_in(node),
                .backend = text_in(node, "backend"),
                .unit = text_in(node, "unit"),
                .min = number_in(node, "min"),
                .max = number_in(node, "max"),
                .optional = is_optional(node),
                .name = text_in(node, "name")};
    if (!has_value(limit.min) && !has_value(limit.max)) node.refuse("a limit needs min or max");
    if (limit.min > limit.max) node.refuse("min is above max, so nothing could pass");
    return limit;
}

/// Reads each once, however many entries name it.
class DeliveryLists {
public:
    explicit DeliveryLists(std::filesystem::path folder) : folder_(std::move(folder)) {}

    std::shared_ptr<const DeliveryList> named_by(const config::Node& value) {
        return value.read([this](const std::string& name) {
            auto& list = lists_[name];
            if (!list) list = std::make_shared<DeliveryList>(read_delivery_list(folder_ / name));
            return list;
        });
    }

private:
    std::filesystem::path folder_;
    std::map<std::string, std::shared_ptr<const DeliveryList>> lists_;
};

InventoryEntry read_inventory_entry(const config::Node& node, DeliveryLists& tables) {
    node.allow_keys({"nodes", "model", "gpus", "ports", "facts", "devices", "optional"});
    InventoryEntry entry{.place = place_of(node),
                         .nodes = nodes_in(node),
                         .model = text_in(node, "model"),
                         .optional = is_optional(node)};
    if (const config::Node* table = node.find("devices")) entry.delivery = tables.named_by(*table);
    if (const config::Node* gpus = node.find("gpus")) entry.gpus = gpus->read(parse_count);
    if (const config::Node* ports = node.find("ports")) entry.ports = ports->read(parse_count);
    if (const config::Node* facts = node.find("facts"))
        for (const config::Node& wanted : facts->entries())
            entry.facts[lower_case(wanted.key)] = wanted.text();
    return entry;
}

/// The files that it names are looked for from `folder`.
Rules amended(Rules rules, const config::Node& root, const std::filesystem::path& folder) {
    root.allow_keys({"tolerance", "peers", "hardware", "health", "health_check", "thresholds",
                     "limits", "inventory", "replaced", "waivers"});
    if (const config::Node* node = root.find("tolerance")) read_tolerance(*node, rules);
    if (const config::Node* node = root.find("peers")) read_peers(*node, rules);
    if (const config::Node* node = root.find("hardware")) read_hardware(*node, rules);
    if (const config::Node* node = root.find("health")) read_health(*node, rules);
    if (const config::Node* node = root.find("health_check")) read_health_check(*node, rules);
    if (const config::Node* node = root.find("thresholds")) read_thresholds(*node, rules);
    if (const config::Node* node = root.find("limits"))
        for (const config::Node& item : node->items()) rules.limits.push_back(read_limit(item));
    if (const config::Node* node = root.find("inventory")) {
        limit_hosts(*node);
        DeliveryLists tables(folder);
        for (const config::Node& item : node->items())
            rules.inventory.push_back(read_inventory_entry(item, tables));
    }
    if (const config::Node* node = root.find("replaced")) rules.replaced = read_replaced(*node);
    if (const config::Node* node = root.find("waivers"))
        rules.waivers = read_waivers(*node, rules.limits);
    return rules;
}

/// A contract's figures that were lost in copying must not turn into the defaults unnoticed.
Rules site_rules(const config::Node& root, const std::string& name) {
    if (root.entries().empty()) throw InputError(name + ": the file holds no rules");
    if (root.find("models") != nullptr)
        throw InputError(name + ": this is a baseline, not rules; give it with --baseline");
    const Rules defaults = default_rules();
    if (const config::Node* node = root.find("health_check")) {
        std::vector<std::string_view> names = health_rule_names();
        for (const auto& listed : defaults.health_check) names.emplace_back(listed.first);
        node->allow_keys(names);
    }
    return amended(defaults, root, std::filesystem::path(name).parent_path());
}

}  // namespace

config::Node default_rules_tree() {
    const EmbeddedFile& file = built_in_rules.front();
    return config::parse_yaml(file.text, std::string(file.name));
}

Rules default_rules() {
    return amended({.now = wall_time()}, default_rules_tree(), {});
}

Rules read_rules(const std::string& file) {
    return file.empty() ? default_rules() : site_rules(config::read_yaml(file), file);
}

Rules parse_rules(std::string_view text, const std::string& name) {
    return site_rules(config::parse_yaml(text, name), name);
}

Rules read_signed_rules(const std::filesystem::path& file) {
    const config::Node root =
        config::parse_yaml(store::read_file(file, config::max_file_bytes), file.filename());
    Rules rules = site_rules(root, file);
    for (const std::string_view name : health_rule_names())
        if (root.at("health").find(name) == nullptr) rules.health[name] = Severity::off;
    return rules;
}

}  // namespace shakedown::verdict
