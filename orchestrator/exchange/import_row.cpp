#include "orchestrator/exchange/import_row.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "model/text.hpp"
#include "model/uuid.hpp"
#include "orchestrator/exchange/csv_cell.hpp"
#include "orchestrator/exchange/encoding.hpp"
#include "orchestrator/exchange/placeholders.hpp"
#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/store/report_file.hpp"

namespace shakedown::exchange {
namespace {

constexpr auto figure_columns = words("value", "mean", "stddev", "min", "p99", "p999", "max");
constexpr auto other_number_columns = words("n", "precision", "tolerance", "run_started");

/// The texts by which `check` finds a result's peers.
constexpr auto name_columns =
    words("model", "metric", "params", "unit", "timer", "method", "mig_profile", "host_cpu");

bool is_figure(std::string_view column) {
    return std::ranges::count(figure_columns, column) > 0;
}

/// The mark of a number such as 1,234, in a table that shows it no other way. Semicolons are what
/// spreadsheets write where the comma is the decimal mark, and commas and tabs what programs write.
/// Beside 812, though, it may well be 1234, unless commas part the cells.
std::optional<DecimalMark> usual_mark(std::string_view number, char separator,
                                      bool among_whole_figures) {
    const bool has_comma = number.find(',') != std::string_view::npos;
    if (has_comma != (separator == ';') || (among_whole_figures && separator != ','))
        return std::nullopt;
    return has_comma ? DecimalMark::comma : DecimalMark::point;
}

Facts facts_among(Facts facts) {
    std::erase_if(facts, [](const auto& entry) { return entry.second.empty(); });
    return facts;
}

}  // namespace

RowReader::RowReader(TableHeader header, std::optional<DecimalMark> decimal, Notes& notes)
    : header_(std::move(header)),
      notes_(notes),
      identities_(header_),
      mark_is_given_(decimal),
      mark_(decimal) {
    for (const std::string_view column : name_columns) spellings_.emplace(column, column);
    survey();
}

bool RowReader::is_data() const {
    const CsvReader& row = header_.body;
    const std::vector<std::string>& cells = row.cells();
    const std::size_t columns = header_.names.size();
    std::size_t filled = cells.size();
    while (filled > 0 && trim_blanks(cells[filled - 1]).empty()) --filled;

    if (filled == 0) return false;
    if (cells[0].starts_with('#') && (filled == 1 || cells.size() < columns)) return false;
    // Either way, a cell may have slipped into another's column.
    if (cells.size() < columns || filled > columns)
        throw LineError(row.line(),
                        fmt::format("{} cell{}, where the header has {}{}", cells.size(),
                                    cells.size() == 1 ? "" : "s", columns,
                                    filled > columns ? "; quote a cell that holds the separator"
                                                     : "; is the row cut short?"));
    return filled < columns ||
           !std::ranges::equal(header_.names, std::span(cells).first(columns), {}, {}, plain_name);
}

bool RowReader::advance() {
    do {
        if (!header_.body.next()) return false;
    } while (!is_data());
    for (const auto& [column, places] : header_.places) {
        if (places.size() == 1) continue;
        std::vector<std::string_view> parts;
        for (const std::size_t place : places) parts.emplace_back(header_.body.cells()[place]);
        joined_[column] = fmt::to_string(fmt::join(parts, "-"));  // a host name may hold it
    }
    return true;
}

void RowReader::survey() {
    const CsvReader start = header_.body;
    while (advance()) {
        for (auto& [column, spellings] : spellings_) spellings.count(as_spelt(column));
        if (mark_is_given_) continue;
        for (const std::string_view column : figure_columns) survey_number(column);
        for (const std::string_view column : other_number_columns) survey_number(column);
    }
    for (auto& [column, spellings] : spellings_) spellings.settle();
    if (marks_are_mixed_) mark_.reset();
    header_.body = start;
}

void RowReader::survey_number(std::string_view column) {
    if (!header_.places.contains(column)) return;
    const NumberReadings readings = read_number(digits(column));
    if (readings.with_point.has_value() == readings.with_comma.has_value()) {
        has_whole_figures_ |= readings.with_point && !readings.is_ambiguous() && is_figure(column);
        return;
    }
    const DecimalMark shown = readings.with_point ? DecimalMark::point : DecimalMark::comma;
    marks_are_mixed_ |= mark_ && mark_ != shown;
    mark_ = shown;
}

std::string_view RowReader::cell(std::string_view column) const {
    if (const auto found = header_.places.find(column); found != header_.places.end())
        return found->second.size() > 1 ? joined_.at(column)
                                        : header_.body.cells()[found->second.front()];
    const auto constant = header_.constants.find(column);
    return constant == header_.constants.end() ? std::string_view() : constant->second;
}

void RowReader::refuse(std::string_view column, std::string_view problem) const {
    const std::string shown = cell(column).empty() ? "" : quoted_briefly(cell(column)) + " ";
    const std::string what = fmt::format("{} {}{}", column, shown, problem);
    if (header_.constants.contains(column)) throw InputError("--set " + what);
    throw LineError(header_.body.line(), what);
}

std::string RowReader::text(std::string_view column) const {
    const std::string_view unguarded = without_formula_guard(cell(column));
    if (unguarded.size() > store::most_text_bytes)
        refuse(column, fmt::format("is longer than {} bytes", store::most_text_bytes));
    return with_plain_spaces(unguarded);
}

void RowReader::require(std::string_view column) const {
    if (trim_blanks(cell(column)).empty()) refuse(column, "is empty, and every row needs one");
}

void RowReader::require_name(std::string_view column, std::string_view advice) const {
    require(column);
    const auto found = header_.places.find(column);
    if (found == header_.places.end()) return;  // what --set says is meant
    for (const std::size_t place : found->second)
        if (means_no_name(header_.body.cells()[place]))
            refuse(column, fmt::format("is a placeholder; {}", advice));
}

std::string RowReader::as_spelt(std::string_view column) const {
    return column == "params" ? sorted_params(text(column)) : text(column);
}

std::string RowReader::name(std::string_view column) const {
    const std::string spelling = as_spelt(column);
    std::string usual = spellings_.at(column).usual(spelling);
    if (usual != spelling)
        notes_.add(header_.body.line(), "a name was read as other rows spell it",
                   quoted_briefly(spelling) + " as " + quoted_briefly(usual));
    return usual;
}

std::string_view RowReader::unit() const {
    return cell("unit").empty() ? std::string_view(header_.unit) : cell("unit");
}

/// `1980` for `1980 MHz`, if that is the row's unit.
std::string_view RowReader::digits(std::string_view column) const {
    std::string_view written = trim_blanks(cell(column));
    if (is_figure(column) && written.size() > unit().size() && written.ends_with(unit()) &&
        !means_no_value(written))
        written.remove_suffix(unit().size());
    return trim_blanks(written);
}

double RowReader::number(std::string_view column) const {
    const std::string_view written = digits(column);
    if (means_no_value(written)) return no_value;
    const NumberReadings readings = read_number(written);
    if (!readings.with_point && !readings.with_comma)
        refuse(column, is_figure(column) && !unit().empty()
                           ? "is not a number in " + quoted_briefly(unit())
                           : "is not a number");
    if (mark_is_given_ && !readings.with(*mark_))
        refuse(column, fmt::format("is not a number with a decimal {}", name_of(*mark_)));
    if (!readings.is_ambiguous())
        return readings.with_point ? *readings.with_point : *readings.with_comma;

    const auto mark = mark_ || marks_are_mixed_
                          ? mark_
                          : usual_mark(written, header_.body.separator(), has_whole_figures_);
    if (!mark)
        refuse(column, fmt::format("is {} with --decimal point and {} with --decimal comma; say "
                                   "which",
                                   *readings.with_point, *readings.with_comma));
    return *readings.with(*mark);
}

bool RowReader::flag(std::string_view column) const {
    const std::string written = plain_name(cell(column));
    if (written == "no" || written == "false" || written == "0") return false;
    if (written.empty() || written == "yes" || written == "true" || written == "1") return true;
    refuse(column, "is neither yes nor no");
}

template <NamedEnum E>
E RowReader::word(std::string_view column, E otherwise) const {
    const std::string written = plain_name(cell(column));
    if (written.empty()) return otherwise;
    if (const std::optional<E> known = from_name<E>(written)) return *known;
    std::string choices = fmt::to_string(fmt::join(names_of(E{}), ", "));
    if (!header_.constants.contains(column))
        choices += fmt::format(" (--set {}={} overrides the column)", column, name_of(otherwise));
    refuse(column, "is not one of " + choices);
}

/// A row is a node's only if it says so: an empty `device` is more often a slip.
SubjectKind RowReader::read_kind() const {
    const auto given = [&](std::string_view column) {
        return std::string(means_no_value(cell(column)) ? "" : cell(column));
    };
    const SubjectKind shown = kind_of(
        given("device"), {given("port"), given("peer_node"), given("peer"), given("members")});
    const SubjectKind kind =
        word("subject", shown == SubjectKind::node ? SubjectKind::device : shown);
    if (kind == SubjectKind::network_switch) refuse("subject", "can be blamed, but has no results");

    const auto forbid = [&](std::string_view column, bool applies) {
        if (!applies && !given(column).empty())
            refuse(column,
                   fmt::format("does not go with this row's {} (--set {}= ignores the column)",
                               name_of(kind), column));
    };
    const bool is_pair = kind == SubjectKind::pair;
    forbid("device", kind == SubjectKind::device || is_pair);
    forbid("port", kind == SubjectKind::port || (is_pair && given("device").empty()));
    forbid("peer_node", is_pair);
    forbid("peer", is_pair);
    forbid("members", kind == SubjectKind::group);
    return kind;
}

void RowReader::read_subject(ImportRow& row) const {
    const auto named = [&](std::string_view column) {
        require_name(column, "rows of different subjects would be merged");
        return text(column);
    };
    const auto if_named = [&](std::string_view column) {
        return means_no_value(cell(column)) ? "" : named(column);
    };
    Subject& subject = row.result.subject;
    const SubjectKind kind = read_kind();
    if (kind == SubjectKind::device) {
        for (const std::string_view column : words("node", "device")) require(column);
        row.node = text("node");
        row.result.device = text("device");
    } else if (kind == SubjectKind::group) {
        require("members");
        try {
            subject.members = hostlist::compress(hostlist::expand(trim_blanks(cell("members"))));
            row.node = std::ranges::min(hostlist::expand(subject.members), hostlist::natural_less);
        } catch (const InputError& error) {
            refuse("members", fmt::format("is no host list: {}", error.what()));
        }
    } else {
        row.node = named("node");
        subject.port = kind == SubjectKind::port ? named("port") : if_named("port");
    }
    if (kind != SubjectKind::pair) return;

    row.result.device = if_named("device");
    if (!row.result.device.empty()) {
        subject.peer = named("peer");
        subject.peer_node = cell("peer_node").empty() ? row.node : named("peer_node");
        return;
    }
    subject.peer_node = named("peer_node");
    subject.peer = means_no_value(cell("peer")) ? subject.port : named("peer");
    if (subject.port.empty() && !subject.peer.empty())
        refuse("peer", "has no sender; give the row's `device` or `port`");
}

Summary RowReader::read_summary() const {
    const double n = number("n");
    if (has_value(n) && (n < 0 || n > 0x1p53 || n != std::floor(n))) refuse("n", "is not a count");
    return {.n = has_value(n) ? static_cast<std::uint64_t>(n) : 0,
            .median = number("value"),
            .mean = number("mean"),
            .stddev = number("stddev"),
            .min = number("min"),
            .p99 = number("p99"),
            .p999 = number("p999"),
            .max = number("max"),
            .precision = number("precision")};
}

Result RowReader::read_result() const {
    for (const std::string_view column : words("metric", "better")) require(column);
    Result result{.backend = lower_case(text("backend")),
                  .task = text(cell("task").empty() ? "benchmark" : "task"),
                  .metric = name("metric"),
                  .params = name("params"),
                  .unit = cell("unit").empty() ? header_.unit : name("unit"),
                  .better = word("better", Better::lower),
                  .status = word("status", Status::ok),
                  .reason = text("reason"),
                  .timer = name("timer"),
                  .method = name("method"),
                  .mode = word("mode", Mode::concurrent),
                  .headline = flag("headline"),
                  .judged = flag("judged"),
                  .details = text("details")};
    // `benchmark` is the metric's family unless a task says otherwise.
    if (cell("task").empty() && result.task == family_of(result.metric)) result.task.clear();
    if (result.status == Status::ok && tells_of_trouble(cell("value")))
        set_failure(result, Status::not_run, "the table says " + text("value"));
    if (result.status == Status::ok) result.summary = read_summary();
    return result;
}

Metric RowReader::read_metric(const Result& result) const {
    const double tolerance = number("tolerance");
    if (tolerance < 0 || tolerance >= 1) refuse("tolerance", "is not a share, such as 0.05");
    return {.name = result.metric,
            .title = result.metric,
            .unit = result.unit,
            .better = result.better,
            .side = word("side", Side::device),
            .tolerance = has_value(tolerance) ? tolerance : 0,
            .order = word("sample_order", SampleOrder::repeats)};
}

DeviceRecord RowReader::read_device(const Result& result) const {
    // A device that never answered may have told neither its name nor its model.
    if (result.device.empty()) return {};
    const bool needs_model = has_value(result.value()) && result.subject == Subject{};
    if (has_value(result.value())) {
        require_name("device", "rows of different GPUs would be merged");
        if (!has_uuid(result.device))
            require_name("node", "give the node's name, or the GPU's UUID as its device");
    }
    if (needs_model)
        require_name("model",
                     "the device would have no peers; give its model, or --set model=NAME");
    const bool has_model = needs_model || !means_no_value(cell("model"));
    return {.id = result.device,
            .model = has_model ? name("model") : "",
            .type = word("device_type", DeviceType::gpu),
            .facts = facts_among({{device_fact::mig_profile, name("mig_profile")},
                                  {device_fact::driver, text("driver")}})};
}

std::optional<ImportRow> RowReader::next() {
    while (advance()) {
        ImportRow row = read_row();
        const Result& result = row.result;
        const bool to_itself = result.subject.peer_node == row.node &&
                               result.subject.peer == result.device + result.subject.port;
        if (!to_itself || result.status != Status::ok || result.value() > 0) return row;
        notes_.add(row.line, "pairs a subject with itself and has no figure, so it was skipped");
    }
    return std::nullopt;
}

ImportRow RowReader::read_row() {
    ImportRow row{.line = header_.body.line(),
                  .spelling = std::hash<std::string>()(text("metric") + ' ' + as_spelt("params")),
                  .run_id = text("run_id"),
                  .run_started = number("run_started"),
                  .host = facts_among({{host_fact::cpu, name("host_cpu")},
                                       {host_fact::slurm_cluster, text("slurm_cluster")}}),
                  .result = read_result()};
    if (row.run_started < 0 || row.run_started > 1e11)
        refuse("run_started", "is not a time in seconds since 1970");
    read_subject(row);
    row.metric = read_metric(row.result);
    row.device = read_device(row.result);
    if (subject_kind(row.result) == SubjectKind::device)
        identities_.add(header_, row.node, row.device.id);
    row.may_be_other_device = identities_.has_ignored_columns() && !has_uuid(row.device.id);
    if (header_.body.cells().front().starts_with('#'))
        notes_.add(row.line, "starts with #, but has every column, so it was read as a row");
    return row;
}

}  // namespace shakedown::exchange
