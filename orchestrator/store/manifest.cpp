#include "orchestrator/store/manifest.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <array>
#include <ctime>

#include "orchestrator/store/errors.hpp"
#include "orchestrator/store/files.hpp"

namespace shakedown::store {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view manifest_format = "shakedown-run";
constexpr std::uint64_t manifest_version = 1;
constexpr std::size_t most_manifest_bytes = std::size_t{16} << 20;
constexpr int most_json_depth = 32;

std::string dump(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json parse_json(std::string_view text) {
    return Json::parse(text, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
        if (depth > most_json_depth) throw FormatError("it is nested too deeply");
        return true;
    });
}

/// Without the library's `[json.exception.parse_error.101]`, or the bytes that it quotes.
FormatError in_plain_words(const Json::exception& error) {
    std::string message = error.what();
    message.erase(0, message.find("] ") + 2);
    return FormatError{message.substr(0, message.find("; last read"))};
}

template <NamedEnum E>
E word_at(const Json& json, const char* key) {
    const auto word = from_name<E>(json.at(key).get<std::string>());
    if (!word) throw FormatError(fmt::format("'{}' is an unknown word", key));
    return *word;
}

std::uint64_t count_at(const Json& json, const char* key) {
    if (!json.at(key).is_number_unsigned())
        throw FormatError(fmt::format("'{}' is not a count", key));
    return json.at(key);
}

const Json& list_at(const Json& json, const char* key) {
    if (!json.at(key).is_array()) throw FormatError(fmt::format("'{}' is not a list", key));
    return json.at(key);
}

Json command_json(const SiteCommand& command) {
    Json figures = Json::array();
    for (const FigurePattern& figure : command.figures)
        figures.push_back({{"metric", figure.metric},
                           {"pattern", figure.pattern},
                           {"unit", figure.unit},
                           {"better", name_of(figure.better)}});
    return {{"name", command.name},
            {"scope", name_of(command.scope)},
            {"run", command.run},
            {"timeout_s", command.timeout_s},
            {"parser", command.parser ? Json(name_of(*command.parser)) : Json()},
            {"figures", std::move(figures)}};
}

SiteCommand command_of(const Json& json) {
    SiteCommand command{.name = json.at("name"), .scope = word_at<CommandScope>(json, "scope")};
    json.at("run").get_to(command.run);
    json.at("timeout_s").get_to(command.timeout_s);
    if (!json.at("parser").is_null()) command.parser = word_at<ImportFormat>(json, "parser");
    for (const Json& figure : list_at(json, "figures"))
        command.figures.push_back({figure.at("metric"), figure.at("pattern"), figure.at("unit"),
                                   word_at<Better>(figure, "better")});
    return command;
}

Json suite_json(const Suite& suite) {
    Json tasks = Json::array();
    for (const Task& task : suite.tasks)
        tasks.push_back({{"benchmark", task.benchmark}, {"settings", task.settings}});
    Json json = {{"name", suite.name},
                 {"mode", name_of(suite.mode)},
                 {"timeout_s", suite.timeout_s},
                 {"duration_s", suite.duration_s},
                 {"backends", suite.backends},
                 {"every_backend", suite.every_backend},
                 {"only", suite.only},
                 {"gpu_timing", name_of(suite.technique.gpu_timing)},
                 {"seed", suite.technique.seed},
                 {"repeats", suite.technique.repeats},
                 {"precision", suite.technique.precision},
                 {"sample_time_s", suite.technique.sample_time_s},
                 {"benchmarks", std::move(tasks)}};
    for (const SiteCommand& command : suite.commands)
        json["commands"].push_back(command_json(command));
    return json;
}

Suite suite_of(const Json& json) {
    Suite suite;
    json.at("name").get_to(suite.name);
    suite.mode = word_at<Mode>(json, "mode");
    json.at("timeout_s").get_to(suite.timeout_s);
    json.at("duration_s").get_to(suite.duration_s);
    json.at("backends").get_to(suite.backends);
    json.at("every_backend").get_to(suite.every_backend);
    json.at("only").get_to(suite.only);
    suite.technique.gpu_timing = word_at<GpuTiming>(json, "gpu_timing");
    suite.technique.seed = count_at(json, "seed");
    suite.technique.repeats = count_at(json, "repeats");
    json.at("precision").get_to(suite.technique.precision);
    json.at("sample_time_s").get_to(suite.technique.sample_time_s);
    for (const Json& entry : list_at(json, "benchmarks")) {
        Task& task = suite.tasks.emplace_back();
        entry.at("benchmark").get_to(task.benchmark);
        entry.at("settings").get_to(task.settings);
    }
    if (json.contains("commands"))
        for (const Json& entry : list_at(json, "commands"))
            suite.commands.push_back(command_of(entry));
    return suite;
}

Manifest manifest_of(const Json& json) {
    Manifest manifest;
    RunInfo& run = manifest.run;
    json.at("run_id").get_to(run.id);
    json.at("job_id").get_to(run.job_id);
    json.at("started").get_to(run.started);
    run.origin = word_at<Origin>(json, "origin");
    json.at("software").get_to(run.software);
    json.at("options").get_to(run.options);
    run.suite = suite_of(json.at("suite"));
    for (const Json& entry : list_at(json, "nodes")) {
        ExpectedNode& node = manifest.nodes.emplace_back();
        entry.at("name").get_to(node.name);
        if (!entry.at("gpus").is_null()) node.gpus = count_at(entry, "gpus");
    }
    if (json.contains("notes")) json.at("notes").get_to(manifest.notes);
    return manifest;
}

Manifest parse_manifest(std::string_view text, const std::filesystem::path& file) try {
    const Json json = parse_json(text);
    if (!json.contains("format") || json.at("format") != Json(manifest_format))
        throw BadFile(file, "not the manifest of a Shakedown run");
    require_version(file, count_at(json, "format_version"), manifest_version);
    return manifest_of(json);
} catch (const Json::exception& error) {
    throw in_plain_words(error);
}

}  // namespace

std::string manifest_to_json(const Manifest& manifest) {
    Json nodes = Json::array();
    for (const ExpectedNode& node : manifest.nodes)
        nodes.push_back({{"name", node.name}, {"gpus", node.gpus ? Json(*node.gpus) : Json()}});
    const RunInfo& run = manifest.run;
    Json json = {{"format", manifest_format},
                 {"format_version", manifest_version},
                 {"run_id", run.id},
                 {"job_id", run.job_id},
                 {"started", run.started},
                 {"started_utc", utc_text(run.started, "%FT%TZ")},
                 {"origin", name_of(run.origin)},
                 {"software", run.software},
                 {"options", run.options},
                 {"suite", suite_json(run.suite)},
                 {"nodes", std::move(nodes)}};
    if (!manifest.notes.empty()) json["notes"] = manifest.notes;
    return dump(json, 2) + '\n';
}

Manifest read_manifest(const std::filesystem::path& file) {
    const std::string text = read_file(file, most_manifest_bytes);
    if (text.empty()) throw DamagedFile(file, "the file is empty");
    try {
        return parse_manifest(text, file);
    } catch (const FormatError& error) {
        throw DamagedFile(file, fmt::format("the manifest is damaged ({})", error.what()));
    }
}

std::string suite_to_json(const Suite& suite) {
    return dump(suite_json(suite), -1);
}

Suite suite_from_json(std::string_view text) try {
    return suite_of(parse_json(text));
} catch (const Json::exception& error) {
    throw in_plain_words(error);
}

void require_version(const std::filesystem::path& file, std::uint64_t version,
                     std::uint64_t newest) {
    if (version == 0) throw FormatError("it has no format version");
    if (version > newest)
        throw BadFile(file, fmt::format("format version {} is newer than this Shakedown reads "
                                        "(up to {}); use a newer release",
                                        version, newest));
}

std::string utc_text(double seconds, const char* format) {
    const bool plausible = seconds >= 0 && seconds < 1e11;
    const std::time_t time = plausible ? static_cast<std::time_t>(seconds) : 0;
    std::tm parts{};
    gmtime_r(&time, &parts);
    std::array<char, 64> text{};
    return {text.data(), std::strftime(text.data(), text.size(), format, &parts)};
}

}  // namespace shakedown::store
