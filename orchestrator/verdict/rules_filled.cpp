#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "orchestrator/config/yaml.hpp"
#include "orchestrator/verdict/checks.hpp"
#include "orchestrator/verdict/rules_file.hpp"

namespace shakedown::verdict {
namespace {

using Tree = config::Node;

Tree& entry_of(Tree& map, std::string_view key) {
    map.kind = Tree::Kind::map;
    for (Tree& entry : map.children)
        if (config::same_word(entry.key, key)) return entry;
    return map.children.emplace_back(Tree{.key = std::string(key)});
}

void set_word(Tree& map, std::string_view key, std::string_view word) {
    Tree& entry = entry_of(map, key);
    entry.kind = Tree::Kind::scalar;
    entry.scalar = word;
}

void overlay(Tree& base, const Tree& changes) {
    if (changes.kind == Tree::Kind::map)
        for (const Tree& entry : changes.children) overlay(entry_of(base, entry.key), entry);
    else if (changes.kind != Tree::Kind::empty || base.kind != Tree::Kind::map)
        base = changes;
}

std::string on_one_line(const Tree& tree) {
    if (tree.kind == Tree::Kind::empty) return "~";
    if (tree.kind == Tree::Kind::scalar) return config::quote_yaml(tree.scalar);
    const bool is_map = tree.kind == Tree::Kind::map;
    std::vector<std::string> parts;
    parts.reserve(tree.children.size());
    for (const Tree& child : tree.children)
        parts.push_back((is_map ? config::quote_yaml(child.key) + ": " : "") + on_one_line(child));
    return fmt::format("{}{}{}", is_map ? '{' : '[', fmt::join(parts, ", "), is_map ? '}' : ']');
}

/// A line for each key of a section, or for each of its items.
std::string as_yaml(const Tree& root) {
    std::string text = "# The rules of this sign-off, with every default filled in.\n";
    for (const Tree& section : root.children) {
        text += section.key + ":\n";
        for (const Tree& child : section.children)
            text += fmt::format(
                "  {} {}\n",
                section.kind == Tree::Kind::map ? config::quote_yaml(child.key) + ":" : "-",
                on_one_line(child));
    }
    return text;
}

/// `tolerance: 4%` is short for both sides.
void spell_out_tolerance(Tree& site) {
    Tree& tolerance = entry_of(site, "tolerance");
    if (tolerance.kind != Tree::Kind::scalar) return;
    for (const char* side : {"device", "host"}) set_word(tolerance, side, tolerance.scalar);
}

/// A rule that is named under `health` leaves `health_check`, so both are written as they came out.
void set_health(Tree& root, const Rules& rules) {
    for (const std::string_view name : health_rule_names()) {
        const auto set = rules.health.find(name);
        set_word(entry_of(root, "health"), name,
                 name_of(set == rules.health.end() ? Severity::fail : set->second));
    }
    Tree& held_back = entry_of(root, "health_check");
    held_back.children.clear();
    for (const auto& [name, severity] : rules.health_check)
        set_word(held_back, name, name_of(severity));
}

}  // namespace

SelfContainedRules fill_in_rules(const std::string& file,
                                 const std::vector<ReplacedDevice>& also_replaced) {
    const Rules rules = read_rules(file);
    Tree root = default_rules_tree();
    if (!file.empty()) {
        Tree site = config::read_yaml(file);
        spell_out_tolerance(site);
        overlay(root, site);
    }
    set_health(root, rules);
    for (const ReplacedDevice& each : also_replaced) {
        Tree& list = entry_of(root, "replaced");
        if (list.kind == Tree::Kind::map)  // a lone entry may stand without its list
            list = {.kind = Tree::Kind::list, .key = list.key, .children = {list}};
        Tree& entry = list.children.emplace_back();
        set_word(entry, "device", each.device);
        set_word(entry, "reason", each.reason);
    }

    SelfContainedRules filled;
    std::map<const DeliveryList*, std::string> names;
    for (std::size_t i = 0; i < rules.inventory.size(); ++i) {
        const DeliveryList* list = rules.inventory[i].delivery.get();
        if (list == nullptr) continue;
        const std::string next =
            names.empty() ? "delivery.csv" : fmt::format("delivery-{}.csv", names.size() + 1);
        const std::string& name = names.try_emplace(list, next).first->second;
        filled.tables[name] = list->file;
        set_word(entry_of(root, "inventory").children.at(i), "devices", name);
    }
    filled.yaml = as_yaml(root);
    return filled;
}

}  // namespace shakedown::verdict
