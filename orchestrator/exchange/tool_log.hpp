#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/params.hpp"
#include "model/result.hpp"
#include "model/site_command.hpp"

/// What other tools print, for `import` and for a suite's commands.
namespace shakedown::exchange {

/// Whatever the log tells of it.
struct LogGpu {
    std::string model;
    std::string uuid;
    std::string pci_address;  // as device_fact::pci_address
    std::string serial;
};

struct LogRow {
    Metric metric;  // its name is what follows `site.NAME.`
    Params params;
    std::vector<double> samples;
    bool judged = true;
    Status status = Status::ok;
    std::string reason;
    std::optional<std::size_t> gpu;   // without one, it is about all that the tool ran on
    std::optional<std::size_t> peer;  // the GPU that receives
};

/// One run of a tool.
struct ToolLog {
    std::set<std::string> nodes;         // those that it names
    std::map<std::size_t, LogGpu> gpus;  // by the tool's number for each
    std::vector<LogRow> rows;
    std::vector<std::string> notes;  // the tool's warnings
    Status status = Status::ok;      // of the whole
    std::string reason;
    bool has_no_end_mark = false;  // only its exit status could show that nothing was cut off

    /// The gravest stands, and of those the first.
    void fail(Status how, std::string_view why);
    /// Those that rows are about.
    std::set<std::size_t> tested_gpus() const;
};

/// Each run in the text. Throws InputError if it is not that tool's output.
std::vector<ToolLog> read_logs(ImportFormat format, std::string_view text);

/// What the patterns find. Each match is a sample, and a pattern without one is an error.
ToolLog read_figures(const std::vector<FigurePattern>& figures, std::string_view text, Side side);

/// Which of one result's rows speaks for it: a wrong answer outweighs all, and any failure a
/// figure.
int gravity_of(Status status);

/// One node's results from logs. Rows of one point are samples of one result.
class LogResults {
public:
    /// `whose` gives the task, the mode, and the subject of rows without a GPU. `devices` has the
    /// id of each GPU that is known; any other's number becomes a parameter.
    void add(const ToolLog& log, const Result& whose, const std::string& node,
             const std::map<std::size_t, std::string>& devices);
    void add(const Metric& metric, Result result);

    std::vector<Metric> metrics() const;
    std::vector<Result> results() const;

private:
    std::map<std::string, Metric> metrics_;
    std::map<std::string, std::size_t> places_;
    std::vector<Result> results_;
};

}  // namespace shakedown::exchange
