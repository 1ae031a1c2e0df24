#include "orchestrator/verdict/yaml_values.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/statistics.hpp"
#include "model/units.hpp"
#include "orchestrator/hostlist/hostlist.hpp"

namespace shakedown::verdict {

std::string place_of(const config::Node& node) {
    return fmt::format("{}:{}", node.file, node.line);
}

std::string text_in(const config::Node& map, std::string_view key) {
    const config::Node* entry = map.find(key);
    return entry == nullptr ? "" : entry->text();
}

double number_in(const config::Node& map, std::string_view key) {
    const config::Node* entry = map.find(key);
    return entry == nullptr ? no_value : entry->number();
}

Params params_in(const config::Node& map) {
    const config::Node* written = map.find("params");
    if (written == nullptr) return {};
    if (written->kind == config::Node::Kind::scalar) return split_params(written->text());
    Params params;
    for (const config::Node& entry : written->entries()) params[entry.key] = entry.text();
    return params;
}

std::vector<std::string> nodes_in(const config::Node& map) {
    const config::Node* lists = map.find("nodes");
    if (lists == nullptr) return {};
    std::vector<std::string> nodes;
    for (const config::Node& list : lists->items())
        for (std::string& name : list.read(hostlist::expand)) nodes.push_back(std::move(name));
    if (nodes.empty()) lists->refuse_value("names no node");
    std::ranges::sort(nodes);
    return nodes;
}

void limit_hosts(const config::Node& entries) {
    std::size_t hosts = 0;
    for (const config::Node& entry : entries.items()) {
        const config::Node* lists = entry.find("nodes");
        if (lists == nullptr) continue;
        for (const config::Node& list : lists->items()) {
            hosts += list.read(hostlist::count);
            if (hosts > hostlist::max_hosts)
                list.refuse(fmt::format("`{}` names more than {} hosts in all", entries.key,
                                        hostlist::max_hosts));
        }
    }
}

double tolerance_in(const config::Node& value) {
    const double share = value.read(parse_share);
    if (share <= 0) value.refuse_value("must be more than 0%");
    return share;
}

}  // namespace shakedown::verdict
