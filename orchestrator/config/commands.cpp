#include "orchestrator/config/commands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/suite_commands.hpp"
#include "model/text.hpp"
#include "model/units.hpp"
#include "orchestrator/config/settings.hpp"
#include "orchestrator/config/yaml.hpp"
#include "orchestrator/unicode/pattern.hpp"

namespace shakedown::config {
namespace {

constexpr std::size_t most_commands = 100;  // and as many figures of each
constexpr std::size_t longest_name = 64;
constexpr double longest_timeout_s = 30 * 86'400;

/// It becomes a part of a metric's name, which `--only` takes apart at its dots.
std::string read_name(const Node& node) {
    std::string name = lower_case(trim(node.text()));
    if (name.empty() || name.size() > longest_name ||
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != std::string::npos)
        node.refuse_value(fmt::format("`{}` is not a word of up to {} letters, digits, `-` and `_`",
                                      excerpt(node.text()), longest_name));
    return name;
}

std::span<const Node> few_items(const Node& list) {
    if (list.items().size() > most_commands)
        list.refuse_value(fmt::format("there are more than {}", most_commands));
    return list.items();
}

std::vector<std::string> read_arguments(const Node& node) {
    std::vector<std::string> arguments;
    for (const Node& item : node.items()) {
        if (item.text().find('\0') != std::string::npos)
            item.refuse_value("an argument cannot hold a NUL");
        arguments.push_back(item.text());
    }
    if (arguments.empty() || trim(arguments[0]).empty())
        node.refuse_value("the program is missing");
    const std::string_view sign_of_a_line = node.kind == Node::Kind::scalar ? " " : " -";
    if (arguments[0].find(sign_of_a_line) != std::string::npos)
        node.refuse_value(fmt::format(
            "`{}` is a line for a shell; write a list of arguments, such as [./stream, -n, \"10\"]",
            excerpt(arguments[0])));
    return arguments;
}

FigurePattern read_figure(const Node& node) {
    node.allow_keys({"metric", "pattern", "unit", "better"});
    FigurePattern figure{.metric = read_name(node.at("metric")),
                         .pattern = node.at("pattern").text(),
                         .better = node.at("better").named<Better>()};
    if (const Node* unit = node.find("unit")) figure.unit = trim(unit->text());
    node.at("pattern").read([](const std::string& pattern) {
        if (const std::size_t groups = unicode::Pattern(pattern).groups(); groups != 1)
            throw InputError(fmt::format(
                "it has {} groups; put one ( ) around the number, and write any other as (?: )",
                groups));
    });
    return figure;
}

void read_output_keys(const Node& node, SiteCommand& command) {
    if (const Node* figures = node.find("figures")) {
        for (const Node& item : few_items(*figures)) {
            FigurePattern figure = read_figure(item);
            if (std::ranges::count(command.figures, figure.metric, &FigurePattern::metric) > 0)
                item.refuse_value(fmt::format("`{}` is in the list twice", figure.metric));
            command.figures.push_back(std::move(figure));
        }
    }
    const Node* parser = node.find("parser");
    if (parser == nullptr) return;
    command.parser = parser->named<ImportFormat>();
    if (!command.figures.empty())
        parser->refuse_value("it stands in for `figures`; give one of the two");
    if (command.scope == CommandScope::cluster && tells_of_each_gpu(*command.parser))
        parser->refuse_value(fmt::format("{} tells of one node's GPUs, so it needs `scope: node`",
                                         name_of(*command.parser)));
}

SiteCommand read_command(const Node& node) {
    node.allow_keys({"name", "scope", "run", "timeout", "figures", "parser"});
    SiteCommand command{.name = read_name(node.at("name")), .run = read_arguments(node.at("run"))};
    if (const Node* scope = node.find("scope")) command.scope = scope->named<CommandScope>();
    if (const Node* timeout = node.find("timeout"))
        command.timeout_s = read_quantity(*timeout, ValueKind::duration, 1e-3, longest_timeout_s);
    if (command.scope != CommandScope::cluster && split(command.run[0], '/').back() == "srun")
        node.at("run").refuse_value("srun would leave the node; it needs `scope: cluster`");
    read_output_keys(node, command);
    return command;
}

}  // namespace

std::vector<SiteCommand> read_commands(const Node& commands) {
    std::vector<SiteCommand> all;
    for (const Node& item : few_items(commands)) {
        SiteCommand command = read_command(item);
        if (std::ranges::count(all, command.name, &SiteCommand::name) > 0)
            item.refuse_value(fmt::format("`{}` is in the list twice", command.name));
        all.push_back(std::move(command));
    }
    return all;
}

bool selects_command(std::string_view pattern, const SiteCommand& command) {
    const std::string start = command.task() + '.';
    return selects(pattern, command.task()) || (command.parser && pattern.starts_with(start)) ||
           std::ranges::any_of(command.figures, [&](const FigurePattern& figure) {
               return selects(pattern, start + figure.metric);
           });
}

std::string commands_to_yaml(const std::vector<SiteCommand>& commands) {
    std::string yaml = commands.empty() ? "" : "commands:\n";
    for (const SiteCommand& command : commands) {
        std::vector<std::string> arguments = command.run;
        for (std::string& argument : arguments) argument = quote_yaml(argument);
        yaml += fmt::format("  - name: {}\n    scope: {}\n    run: [{}]\n    timeout: {}\n",
                            quote_yaml(command.name), name_of(command.scope),
                            fmt::join(arguments, ", "), format_seconds(command.timeout_s));
        if (command.parser) yaml += fmt::format("    parser: {}\n", name_of(*command.parser));
        if (!command.figures.empty()) yaml += "    figures:\n";
        for (const FigurePattern& figure : command.figures)
            yaml += fmt::format("      - {{metric: {}, pattern: {}, unit: {}, better: {}}}\n",
                                quote_yaml(figure.metric), quote_yaml(figure.pattern),
                                quote_yaml(figure.unit), name_of(figure.better));
    }
    return yaml;
}

}  // namespace shakedown::config
