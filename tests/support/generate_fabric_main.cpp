#include <fmt/format.h>

#include <cstdio>
#include <exception>

#include "model/text.hpp"
#include "model/units.hpp"
#include "orchestrator/store/contents.hpp"
#include "orchestrator/store/run_folder.hpp"
#include "tests/support/generated_fabric.hpp"

namespace shakedown::support {
namespace {

constexpr const char* usage = R"(Writes a run folder of a made-up fabric, labelled as generated.

usage: generate-fabric DIR [OPTION VALUE]...
  --nodes 8, --rails 2, --leaf-size 4
  --fault KIND:WHERE[:RAIL[:SHARE]]     slow_cable:n3:rail1, or slow_uplink:leaf2:rail0:50%; see
                                        FabricFault for the kinds; may be repeated
  --pairs planned|all
  --oversubscription 1
  --only n3,n4         the nodes that take part, as in a retest
  --run N              chooses the noise and the date: runs are a day apart
)";

FabricFault parse_fault(std::string_view text) {
    const auto parts = split(text, ':');
    const auto kind = from_name<FabricFault::Kind>(parts[0]);
    if (!kind || parts.size() < 2) throw InputError(fmt::format("`{}` is no fault", text));
    FabricFault fault{*kind, std::string(parts[1])};
    if (parts.size() > 2) fault.rail = parts[2];
    if (parts.size() > 3) fault.share = parse_share(parts[3]);
    return fault;
}

void apply_option(FabricSpec& spec, std::string_view option, std::string_view value) {
    const auto list = split(value, ',');
    // clang-format off
    if (option == "--nodes") spec.nodes = parse_count(value);
    else if (option == "--rails") spec.rails = parse_count(value);
    else if (option == "--leaf-size") spec.leaf_size = parse_count(value);
    else if (option == "--fault") spec.faults.push_back(parse_fault(value));
    else if (option == "--pairs") spec.all_pairs = value == "all";
    else if (option == "--oversubscription") spec.oversubscription = to_number(value).value();
    else if (option == "--only") spec.only.assign(list.begin(), list.end());
    else if (option == "--run") spec.run = parse_count(value);
    else throw InputError(fmt::format("unknown option `{}`", option));
    // clang-format on
}

void generate(const std::vector<std::string_view>& words) {
    if (words.size() % 2 == 0 || words[0].starts_with('-')) throw InputError(usage);
    FabricSpec spec;
    for (std::size_t i = 1; i < words.size(); i += 2) apply_option(spec, words[i], words[i + 1]);
    const GeneratedFabric made = generate_fabric(spec);
    const auto run = store::RunFolder::create(words[0], made.manifest);
    for (const NodeReport& report : made.reports) run.write_report(report);
    run.seal();
    store::index_contents(words[0]);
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
