#include "orchestrator/exchange/import.hpp"

#include <ctime>
#include <set>

#include "model/version.hpp"
#include "orchestrator/cli/commands.hpp"
#include "orchestrator/store/errors.hpp"
#include "orchestrator/store/files.hpp"
#include "orchestrator/store/report_file.hpp"
#include "orchestrator/store/run_folder.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/message.hpp"
#include "orchestrator/text/printer.hpp"

namespace shakedown::cli {
namespace {

RunInfo new_imported_run() {
    const auto now = static_cast<double>(std::time(nullptr));
    return {.id = store::new_run_id(now),
            .started = now,
            .suite = {.name = "imported"},
            .software = {{"shakedown", std::string(version())}, {"hdf5", store::hdf5_version()}}};
}

std::string contents_of(const exchange::ImportedTable& table) {
    std::set<std::string> nodes;
    std::size_t results = 0;
    for (const std::vector<NodeReport>& run : table.runs) {
        for (const NodeReport& report : run) {
            nodes.insert(report.node.name);
            results += report.results.size();
        }
    }
    return text::counted(results, "result") + " of " + text::counted(nodes.size(), "node") +
           (table.runs.size() > 1 ? " and " + text::counted(table.runs.size(), "run") : "");
}

class ImportCommand : public Command {
public:
    void declare(Arguments& arguments) override {
        arguments.add("FILE", file_, "A CSV table of results, or another tool's output",
                      Need::required);
        arguments.add("-o,--output", folder_, "The run folder to make", Need::required);
        constexpr auto formats = names_of(ImportFormat{});
        arguments.add_choice("--format", format_, {formats.begin(), formats.end()},
                             "What the file holds");
        arguments.add("--map", options_.maps,
                      "COLUMN=NAME: the table's name for one of our columns; A+B joins two");
        arguments.add("--set", options_.constants,
                      "COLUMN=TEXT: the same text for every row; for a log, node, model or name");
        arguments.add_choice("--decimal", decimal_, {"auto", "point", "comma"},
                             "The decimal mark, where the table's numbers do not show it");
        arguments.add("--encoding", options_.encoding,
                      "The encoding of a file without a byte order mark, such as windows-1252");
        arguments.add_examples(
            "  shakedown import results.csv -o results/imported\n"
            "  shakedown import burn.log --format gpu-burn --set node=gpu01 -o results/burn\n"
            "  shakedown import sgemm.csv -o results/sgemm --map device=uuid --map value=perf \\\n"
            "      --set model=V100 --set metric=sgemm.time --set unit=ms --set better=lower\n");
    }

    ExitStatus run() override {
        options_.decimal = from_name<exchange::DecimalMark>(decimal_);
        options_.run = new_imported_run();
        const exchange::ImportedTable table = read_table();
        exchange::save_import(table, folder_);
        for (const std::string& note : table.notes) text::say(file_ + ": " + note);
        text::standard_output().line("Imported " + contents_of(table) + " into " + folder_);
        return ExitStatus::done;
    }

private:
    exchange::ImportedTable read_table() const {
        const ImportFormat format = from_name<ImportFormat>(format_).value();
        const bool is_table = format == ImportFormat::csv;
        std::string bytes = store::read_file(
            file_, is_table ? exchange::most_table_bytes : exchange::most_log_bytes);
        try {
            return is_table ? exchange::import_table(std::move(bytes), options_)
                            : exchange::import_log(format, bytes, options_);
        } catch (const InputError& error) {
            throw store::BadFile(file_, error.what());
        }
    }

    std::string file_;
    std::string folder_;
    std::string format_ = "csv";
    std::string decimal_ = "auto";
    exchange::ImportOptions options_;
};

}  // namespace

std::unique_ptr<Command> import_command() {
    return std::make_unique<ImportCommand>();
}

}  // namespace shakedown::cli
