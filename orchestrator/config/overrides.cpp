#include "orchestrator/config/overrides.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/text.hpp"
#include "orchestrator/config/yaml.hpp"

namespace shakedown::config {
namespace {

constexpr std::string_view benchmarks_key = "benchmarks";

Node* entry_of(Node& map, std::string_view key) {
    const Node* entry = map.find(key);
    return entry == nullptr ? nullptr : &map.children[entry - map.children.data()];
}

void put_entry(Node& map, Node entry) {
    if (Node* old = entry_of(map, entry.key))
        *old = std::move(entry);
    else
        map.children.push_back(std::move(entry));
    map.kind = Node::Kind::map;
}

void drop_lines(Node& node) {
    node.line = 0;
    for (Node& child : node.children) drop_lines(child);
}

/// The value of a `--set`: one word, words between commas, or YAML in brackets or braces.
Node parse_assigned(std::string_view key, std::string_view text, const std::string& origin) {
    if (text.starts_with('[') || text.starts_with('{')) {
        Node node = parse_yaml(text, origin);
        node.key = key;
        drop_lines(node);
        return node;
    }
    Node list{.kind = Node::Kind::list, .key = std::string(key), .file = origin};
    for (const std::string_view piece : split(text, ','))
        list.children.push_back({.kind = text.empty() ? Node::Kind::empty : Node::Kind::scalar,
                                 .key = list.key,
                                 .scalar = std::string(trim(piece)),
                                 .file = origin});
    return list.children.size() == 1 ? list.children.front() : list;
}

const BenchmarkInfo* find_benchmark(std::string_view name, Catalog catalog) {
    const auto found =
        std::ranges::find_if(catalog, [&](const auto& info) { return same_word(info.name, name); });
    return found == catalog.end() ? nullptr : &*found;
}

/// Sets `BENCHMARK.PARAMETER`. Benchmarks have dots in their names and parameters have none.
void set_parameter(Node& benchmarks, Node value, Catalog catalog) {
    const std::size_t dot = value.key.rfind('.');
    const std::string name = value.key.substr(0, dot);
    if (find_benchmark(name, catalog) == nullptr) {
        std::vector<std::string> keys;
        for (const BenchmarkInfo& info : catalog)
            for (const Parameter& parameter : info.parameters)
                keys.push_back(info.name + '.' + parameter.name);
        const std::vector<std::string_view> views(keys.begin(), keys.end());
        value.refuse(fmt::format("unknown key `{}`; the nearest valid key is `{}`",
                                 excerpt(value.key), nearest(value.key, views)));
    }
    Node* settings = entry_of(benchmarks, name);
    if (settings == nullptr) value.refuse(fmt::format("this suite does not run {}", name));
    value.key.erase(0, dot + 1);
    put_entry(*settings, std::move(value));
}

/// `site.NAME=off` and `site.NAME.timeout=1h`. What is run comes from the file alone.
void change_command(Node& root, Node value) {
    const std::string key = lower_case(value.key);
    const std::vector<std::string_view> parts = split(key, '.');
    Node* commands = entry_of(root, "commands");
    const auto is_named = [&](const Node& command) {
        return same_word(trim(command.at("name").text()), parts[1]);
    };
    if (commands == nullptr || std::ranges::none_of(commands->items(), is_named))
        value.refuse(fmt::format("this suite has no command `{}`", excerpt(parts[1])));
    if (parts.size() == 3 && parts[2] == "timeout") {
        value.key = parts[2];
        put_entry(*std::ranges::find_if(commands->children, is_named), std::move(value));
    } else if (parts.size() == 2 && !value.flag()) {
        std::erase_if(commands->children, is_named);
    } else {
        value.refuse("a command can be set `off`, or given another `timeout`");
    }
}

/// The full keys that a parameter's name alone may stand for, among the benchmarks that will run.
std::vector<std::string> keys_for(std::string_view name, const Node& benchmarks,
                                  const std::vector<std::string>& only, Catalog catalog) {
    const auto is_it = [&](std::string_view other) { return same_word(name, other); };
    std::vector<std::string> keys;
    if (std::ranges::any_of(suite_keys, is_it)) return keys;
    for (const BenchmarkInfo& info : catalog) {
        const auto selects_it = [&](const std::string& each) {
            return selects_any(trim(each), info);
        };
        if (benchmarks.find(info.name) != nullptr &&
            (only.empty() || std::ranges::any_of(only, selects_it)) &&
            std::ranges::any_of(info.parameters, is_it, &Parameter::name))
            keys.push_back(info.name + '.' + std::string(name));
    }
    return keys;
}

void apply_assignment(Node& root, std::string_view assignment, const std::vector<std::string>& only,
                      Catalog catalog) {
    const std::string origin = "--set " + excerpt(assignment);
    const std::size_t equals = assignment.find('=');
    if (equals == std::string_view::npos)
        throw InputError(origin + ": write KEY=VALUE, such as timeout=10s");

    std::string_view key = trim(assignment.substr(0, equals));
    const std::size_t dot = key.find('.');
    const bool is_nested = dot != std::string_view::npos;
    if (is_nested && same_word(key.substr(0, dot), benchmarks_key)) key.remove_prefix(dot + 1);
    Node value = parse_assigned(key, trim(assignment.substr(equals + 1)), origin);

    Node& benchmarks = *entry_of(root, benchmarks_key);
    if (same_word(key, "commands")) value.refuse("commands come only from a suite's file");
    if (lower_case(key).starts_with(site_prefix)) {
        change_command(root, std::move(value));
    } else if (const auto keys = keys_for(key, benchmarks, only, catalog); !keys.empty()) {
        if (keys.size() > 1)
            value.refuse(fmt::format("write whose it is: {}", fmt::join(keys, " or ")));
        value.key = keys.front();
        set_parameter(benchmarks, std::move(value), catalog);
    } else if (!is_nested) {
        put_entry(root, std::move(value));
        spell_out_benchmarks(root, catalog);
    } else if (find_benchmark(key, catalog) != nullptr) {
        put_entry(benchmarks, std::move(value));
    } else {
        set_parameter(benchmarks, std::move(value), catalog);
    }
}

/// A pattern that selects none of the suite's benchmarks asks for the links that it names.
/// What strains a machine room is added only by its full name.
void add_links(Node& benchmarks, const std::string& pattern, Catalog catalog) {
    const auto is_selected = [&](const BenchmarkInfo& info) {
        return selects_any(trim(pattern), info);
    };
    for (const BenchmarkInfo& info : catalog)
        if (is_selected(info) && benchmarks.find(info.name) != nullptr) return;
    for (const BenchmarkInfo& info : catalog)
        if (info.only_when_named ? lower_case(trim(pattern)) == info.name
                                 : is_selected(info) && !info.is_default())
            put_entry(benchmarks, {.key = info.name, .file = "--only"});
}

}  // namespace

bool selects_any(std::string_view pattern, const BenchmarkInfo& info) {
    return selects(pattern, info.name) || std::ranges::any_of(info.metrics, [&](const Metric& m) {
               return selects(pattern, m.name);
           });
}

void spell_out_benchmarks(Node& root, Catalog catalog) {
    Node map{.key = std::string(benchmarks_key), .file = root.file, .line = root.line};
    const Node* given = root.find(benchmarks_key);
    if (given == nullptr) {
        for (const BenchmarkInfo& info : catalog)
            if (!info.only_when_named) put_entry(map, {.key = info.name, .file = map.file});
    } else if (given->kind == Node::Kind::map) {
        return;
    } else {
        map.file = given->file;
        map.line = given->line;
        for (const Node& item : given->items()) {
            if (map.children.size() > catalog.size()) break;  // one is unknown, and will be named
            if (map.find(item.text()) != nullptr)
                item.refuse_value(fmt::format("`{}` is in the list twice", excerpt(item.text())));
            put_entry(map, {.key = item.text(), .file = item.file, .line = item.line});
        }
    }
    put_entry(root, std::move(map));
}

void apply_overrides(Node& root, const Overrides& overrides, Catalog catalog) {
    for (const std::string& pattern : overrides.only)
        add_links(*entry_of(root, benchmarks_key), pattern, catalog);
    for (const std::string& assignment : overrides.set)
        apply_assignment(root, assignment, overrides.only, catalog);
    if (overrides.only.empty()) return;

    Node only{.kind = Node::Kind::list, .key = "only", .file = "--only"};
    for (const std::string& pattern : overrides.only)
        only.children.push_back({.kind = Node::Kind::scalar, .scalar = pattern, .file = only.file});
    put_entry(root, std::move(only));
}

}  // namespace shakedown::config
