#include <fmt/format.h>

#include <cstdio>
#include <exception>

#include "model/params.hpp"
#include "model/text.hpp"
#include "model/units.hpp"
#include "tests/support/write_fleet.hpp"

namespace shakedown::support {
namespace {

constexpr const char* usage = R"(Writes a run folder of made-up reports, labelled as generated.

usage: generate-fleet DIR [OPTION VALUE]...
  --nodes COUNT:GPUS   200:h100x8, or 1:k20x3,v100; may be repeated (default 1:h100x4)
  --fault 'KIND [node=N[-M]] [gpu=N] [metric=PATTERN] [amount=20%]'     counted from 0
                       slow, hot, narrow_link, wrong_answer, timeout, xid, ecc, other_driver,
                       missing_gpu, missing_node or exchanged; may be repeated
  --detail full|summaries|lean
  --backends cuda,opencl
  --mode concurrent|isolated
  --seed N             chooses the hardware
  --run N              chooses the noise and the date: runs are 30 days apart
  --shift N            moves all GPUs by N nodes
  --spread 1.5%        between devices
  --prefix gpu         of the nodes' names
)";

template <NamedEnum E>
E parse_word(std::string_view word) {
    if (const std::optional<E> value = from_name<E>(word)) return *value;
    throw InputError(fmt::format("unknown word `{}`", word));
}

NodeKind parse_nodes(std::string_view text) {
    const auto halves = split(text, ':');
    if (halves.size() != 2) throw InputError(fmt::format("`{}` is not COUNT:GPUS", text));
    NodeKind kind = {.count = parse_count(halves[0])};
    for (const std::string_view gpus : split(halves[1], ',')) {
        const auto parts = split(gpus, 'x');
        kind.gpus.insert(kind.gpus.end(), parts.size() > 1 ? parse_count(parts[1]) : 1,
                         parse_word<GpuModel>(parts[0]));
    }
    return kind;
}

void add_faults(FleetPlan& plan, std::string_view text) {
    const std::string_view kind = split(text, ' ').front();
    Fault fault = {.kind = parse_word<FaultKind>(kind)};
    std::size_t last_node = 0;
    for (const auto& [key, value] : split_params(text.substr(kind.size()))) {
        if (key == "node") {
            fault.node = parse_count(split(value, '-').front());
            last_node = parse_count(split(value, '-').back());
        } else if (key == "gpu") {
            fault.gpu = parse_count(value);
        } else if (key == "metric") {
            fault.metric = value;
        } else if (key == "amount") {
            fault.amount = parse_share(value);
        } else {
            throw InputError(fmt::format("a fault has no `{}`", key));
        }
    }
    for (; fault.node <= last_node; ++fault.node) plan.faults.push_back(fault);
}

void apply_option(FleetPlan& plan, std::string_view option, std::string_view value) {
    const auto list = split(value, ',');
    // clang-format off
    if (option == "--nodes") plan.nodes.push_back(parse_nodes(value));
    else if (option == "--fault") add_faults(plan, value);
    else if (option == "--detail") plan.detail = parse_word<Detail>(value);
    else if (option == "--backends") plan.backends.assign(list.begin(), list.end());
    else if (option == "--mode") plan.mode = parse_word<Mode>(value);
    else if (option == "--seed") plan.seed = parse_count(value);
    else if (option == "--run") plan.run = parse_count(value);
    else if (option == "--shift") plan.shift = parse_count(value);
    else if (option == "--spread") plan.spread = parse_share(value);
    else if (option == "--prefix") plan.prefix = value;
    else throw InputError(fmt::format("unknown option `{}`", option));
    // clang-format on
}

void generate(const std::vector<std::string_view>& words) {
    if (words.size() % 2 == 0 || words[0].starts_with('-')) throw InputError(usage);
    FleetPlan plan = {.nodes = {}};
    for (std::size_t i = 1; i < words.size(); i += 2) apply_option(plan, words[i], words[i + 1]);
    if (plan.nodes.empty()) plan.nodes = FleetPlan().nodes;
    write_fleet(plan, words[0]);
}

}  // namespace
}  // namespace shakedown::support

int main(int argc, char** argv) {
    try {
        shakedown::support::generate({argv + 1, argv + argc});
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 2;
    }
}
