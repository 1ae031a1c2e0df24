#include <string>

#include "model/text.hpp"
#include "model/units.hpp"
#include "orchestrator/exchange/logs/readers.hpp"

namespace shakedown::exchange {
namespace {

/// `after` is the text up to the next solve, which holds this one's residual checks.
LogRow hpl_row(const Pattern::Match& solve, std::string_view after) {
    static const Pattern passed(R"(\.{3} PASSED)");
    static const Pattern failed(R"((\S++) \.{3,}+ FAILED)");
    const double rate = to_number(solve[6]).value_or(0);
    LogRow row{.metric = {.name = "rate", .unit = "Gflop/s", .better = Better::higher},
               .params = {{"variant", std::string(solve[1])},
                          {"n", std::string(solve[2])},
                          {"nb", std::string(solve[3])},
                          {"p", std::string(solve[4])},
                          {"q", std::string(solve[5])}},
               .samples = {rate}};
    if (const Pattern::Match residual = failed.find(after); !residual.empty()) {
        row.status = Status::wrong_answer;
        row.reason = "HPL's residual check failed, at " + as_reason(residual[1]);
    } else if (!passed.is_in(after) || rate <= 0) {
        row.status = Status::error;
        row.reason = rate > 0 ? "the solution was not checked" : "the rate is not a number above 0";
    }
    return row;
}

ToolLog read_hpl_run(std::string_view text) {
    static const Pattern solve(
        R"(^\h*+(W[RC]\w*+)\h++(\d++)\h++(\d++)\h++(\d++)\h++(\d++)\h++\S++\h++(\S++))");
    static const Pattern failed(R"(^\h*+[1-9]\d*+ tests completed and failed)");
    static const Pattern not_run(R"(^\h*+[1-9]\d*+ tests skipped|HPL ERROR)");

    ToolLog log;
    std::string_view rest = text;
    bool has_wrong_row = false;
    for (const std::string_view part : solve.parts_of(text)) {
        rest = part;
        log.rows.push_back(hpl_row(solve.find(part), part));
        has_wrong_row |= log.rows.back().status == Status::wrong_answer;
    }
    if (!has_wrong_row) fail_on(failed, text, Status::wrong_answer, log);
    fail_on(not_run, text, Status::error, log);
    if (rest.find("End of Tests") == std::string_view::npos) log.fail(Status::error, cut_short);
    return log;
}

}  // namespace

std::vector<ToolLog> read_hpl(std::string_view text) {
    static const Pattern banner(R"(HPLinpack \d)");
    static const Pattern start("The following parameter values will be used");
    static const Pattern any_part(R"(HPL-NVIDIA|HPL ERROR|^\h*+T/V\h++N\h++NB)");
    if (banner.is_in(text)) return read_each(text, banner, read_hpl_run);
    if (start.is_in(text)) return read_each(text, start, read_hpl_run);
    if (any_part.is_in(text)) return {read_hpl_run(text)};
    return {};
}

}  // namespace shakedown::exchange
