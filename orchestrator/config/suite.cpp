#include "orchestrator/config/suite.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "model/backends.hpp"
#include "model/embedded_file.hpp"
#include "model/text.hpp"
#include "model/units.hpp"
#include "orchestrator/config/commands.hpp"
#include "orchestrator/config/overrides.hpp"
#include "orchestrator/config/settings.hpp"
#include "orchestrator/config/yaml.hpp"
#include "orchestrator/unicode/unicode.hpp"

namespace shakedown {
extern const EmbeddedFiles built_in_suites;
}

namespace shakedown::config {
namespace {

constexpr double day_s = 86'400;

std::string stem_of(std::string_view file) {
    return std::filesystem::path(file).stem().string();
}

Node read_source(const std::string& source) {
    std::vector<std::string> names;
    for (const EmbeddedFile& file : built_in_suites) {
        if (same_word(stem_of(file.name), source))
            return parse_yaml(file.text, std::string(file.name));
        names.push_back(stem_of(file.name));
    }
    std::error_code error;
    if (!std::filesystem::exists(source, error) && !error)
        throw InputError(fmt::format("the suite `{}` is neither a file nor one of {}", source,
                                     fmt::join(names, ", ")));
    return read_yaml(source);
}

GpuTiming read_gpu_timing(const Node& node) {
    if (same_word(node.text(), "true")) return GpuTiming::on;  // YAML tools write `on` like this
    if (same_word(node.text(), "false")) return GpuTiming::off;
    return node.named<GpuTiming>();
}

Technique read_technique(const Node& root) {
    Technique technique;
    if (const Node* node = root.find("gpu_timing")) technique.gpu_timing = read_gpu_timing(*node);
    if (const Node* node = root.find("seed")) technique.seed = node->read(parse_count);
    if (const Node* node = root.find("repeats"))
        technique.repeats =
            static_cast<std::uint64_t>(read_quantity(*node, ValueKind::count, 1, 1e6));
    if (const Node* node = root.find("precision"))
        technique.precision = read_quantity(*node, ValueKind::share, 0, 1);
    if (const Node* node = root.find("sample_time"))
        technique.sample_time_s = read_quantity(*node, ValueKind::duration, 0, day_s);
    return technique;
}

std::vector<std::string> read_backends(const Node* node) {
    std::vector<std::string> all = backend_names();
    if (node == nullptr) return all;
    return read_values(*node,
                       {.kind = ValueKind::word, .defaults = all, .is_list = true, .choices = all});
}

std::vector<std::string_view> names_in(Catalog catalog) {
    std::vector<std::string_view> names;
    for (const BenchmarkInfo& info : catalog) names.emplace_back(info.name);
    return names;
}

/// The benchmark's settings, or null if the suite lacks it or has switched it off.
const Node* settings_of(const Node& benchmarks, const BenchmarkInfo& info) {
    const Node* node = benchmarks.find(info.name);
    const auto is = [&](std::string_view word) { return same_word(node->scalar, word); };
    return node == nullptr || is("off") || is("no") || is("false") ? nullptr : node;
}

bool selects_a_command(std::string_view pattern, const std::vector<SiteCommand>& commands) {
    return std::ranges::any_of(commands,
                               [&](const auto& each) { return selects_command(pattern, each); });
}

std::vector<std::string> read_only(const Node& node, const Node& benchmarks, Catalog catalog,
                                   const std::vector<SiteCommand>& commands) {
    std::vector<std::string> patterns;
    for (const Node& item : node.items()) {
        const std::string pattern = lower_case(trim(item.text()));
        patterns.push_back(pattern);
        if (selects_a_command(pattern, commands)) continue;
        if (pattern.starts_with(site_prefix))
            item.refuse(
                fmt::format("`{}` selects none of this suite's commands", excerpt(pattern)));
        const auto is_selected = [&](const auto& info) { return selects_any(pattern, info); };
        const auto is_run = [&](const auto& info) {
            return is_selected(info) && settings_of(benchmarks, info) != nullptr;
        };
        if (std::ranges::none_of(catalog, is_selected))
            item.refuse(fmt::format("`{}` selects nothing; the nearest benchmark is `{}`",
                                    excerpt(pattern), nearest(pattern, names_in(catalog))));
        if (std::ranges::none_of(catalog, is_run))
            item.refuse(fmt::format("`{}` selects nothing that this suite runs", excerpt(pattern)));
    }
    return patterns;
}

std::vector<Task> read_tasks(const Node& benchmarks, const std::vector<std::string>& only,
                             Catalog catalog) {
    std::vector<Task> tasks;
    for (const BenchmarkInfo& info : catalog) {
        const Node* node = settings_of(benchmarks, info);
        if (node == nullptr) continue;
        Settings settings = read_settings(*node, info);  // checked even where it is left out
        if (only.empty() ||
            std::ranges::any_of(only, [&](auto& p) { return selects_any(p, info); }))
            tasks.push_back({info.name, std::move(settings)});
    }
    return tasks;
}

void leave_out_commands(const Node& root, Catalog catalog, Suite& suite) {
    const Node* switched = root.find("cluster_commands");
    const bool with_cluster = switched == nullptr || switched->flag();
    std::erase_if(suite.commands, [&](const SiteCommand& command) {
        const auto selects_it = [&](const auto& pattern) {
            return selects_command(pattern, command);
        };
        return (command.scope == CommandScope::cluster && !with_cluster) ||
               (!suite.only.empty() && std::ranges::none_of(suite.only, selects_it));
    });
    // The stored suite must read back, and a pattern that is left with nothing would not.
    std::erase_if(suite.only, [&](const std::string& pattern) {
        return !selects_a_command(pattern, suite.commands) &&
               std::ranges::none_of(catalog, [&](const BenchmarkInfo& info) {
                   return selects_any(pattern, info) &&
                          std::ranges::count(suite.tasks, info.name, &Task::benchmark) > 0;
               });
    });
}

std::string write_list(std::vector<std::string> values) {
    for (std::string& value : values) value = quote_yaml(value);
    return fmt::format("[{}]", fmt::join(values, ", "));
}

}  // namespace

bool is_built_in(const std::string& name) {
    return std::ranges::any_of(
        built_in_suites, [&](const EmbeddedFile& file) { return stem_of(file.name) == name; });
}

Suite load_suite(const std::string& source, const Overrides& overrides, Catalog catalog) {
    return resolve_suite(read_source(source), overrides, catalog);
}

Suite resolve_suite(Node root, const Overrides& overrides, Catalog catalog) {
    if (root.entries().empty()) root.refuse("the suite is empty");
    spell_out_benchmarks(root, catalog);
    apply_overrides(root, overrides, catalog);
    root.allow_keys({suite_keys.begin(), suite_keys.end()});
    const Node& benchmarks = root.at("benchmarks");
    benchmarks.allow_keys(names_in(catalog));

    const Node* name = root.find("name");
    // run.json holds only UTF-8, and a resume must find there the very name that it reads again.
    Suite suite{.name = unicode::as_valid_utf8(name != nullptr ? name->text() : stem_of(root.file)),
                .backends = read_backends(root.find("backends")),
                .technique = read_technique(root)};
    if (const Node* node = root.find("mode")) suite.mode = node->named<Mode>();
    if (const Node* node = root.find("every_backend")) suite.every_backend = node->flag();
    if (const Node* node = root.find("timeout"))
        suite.timeout_s = read_quantity(*node, ValueKind::duration, 1e-3, day_s);
    if (const Node* node = root.find("duration"))
        suite.duration_s = read_quantity(*node, ValueKind::duration, 0, 365 * day_s);
    if (const Node* node = root.find("commands")) suite.commands = read_commands(*node);
    if (const Node* node = root.find("only"))
        suite.only = read_only(*node, benchmarks, catalog, suite.commands);
    suite.tasks = read_tasks(benchmarks, suite.only, catalog);
    leave_out_commands(root, catalog, suite);
    if (suite.tasks.empty() && suite.commands.empty())
        benchmarks.refuse("the suite has no benchmarks");
    return suite;
}

std::string to_yaml(const Suite& suite) {
    std::string yaml;
    const auto put = [&](std::string_view key, const auto& value) {
        yaml += fmt::format("{}: {}\n", key, value);
    };
    put("name", quote_yaml(suite.name));
    put("mode", name_of(suite.mode));
    put("backends", write_list(suite.backends));
    put("every_backend", suite.every_backend);
    put("timeout", format_seconds(suite.timeout_s));
    put("duration", format_seconds(suite.duration_s));
    put("gpu_timing", name_of(suite.technique.gpu_timing));
    put("seed", suite.technique.seed);
    put("repeats", suite.technique.repeats);
    put("precision", format_share(suite.technique.precision));
    put("sample_time", format_seconds(suite.technique.sample_time_s));
    if (!suite.only.empty()) put("only", write_list(suite.only));

    yaml += suite.tasks.empty() ? "benchmarks: []\n" : "benchmarks:\n";
    for (const Task& task : suite.tasks) {
        yaml += fmt::format("  {}:\n", quote_yaml(task.benchmark));
        for (const auto& [name, values] : task.settings)
            put("    " + quote_yaml(name),
                values.size() == 1 ? quote_yaml(values.front()) : write_list(values));
    }
    return yaml + commands_to_yaml(suite.commands);
}

}  // namespace shakedown::config
