#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/campaign/archive.hpp"
#include "orchestrator/campaign/campaign.hpp"
#include "orchestrator/campaign/console.hpp"
#include "orchestrator/store/contents.hpp"
#include "orchestrator/store/sign_of_life.hpp"

namespace shakedown::campaign {
namespace {

void require_journals(const std::filesystem::path& folder, const std::string& run_id) {
    const auto is_ours = [&](const store::JournalFile& file) {
        return file.header.run_id == run_id || file.header.run_id.empty();
    };
    if (std::ranges::none_of(store::find_journals(folder), is_ours))
        throw InputError(
            fmt::format("--from: {} holds no journal of run {}", folder.string(), run_id));
}

}  // namespace

Collected collect(const std::filesystem::path& folder,
                  const std::vector<std::filesystem::path>& from, bool with_retest) {
    Archive archive(store::RunFolder::open(folder), from);
    for (const auto& other : from) require_journals(other, archive.folder().manifest().run.id);

    for (const std::string& node : archive.nodes()) archive.add_to_fleet(node, Journals::read);
    archive.seal();
    store::index_contents(folder);
    store::remove_stale_sign(folder);
    fleet::Fleet fleet = archive.take_fleet(with_retest ? Retest::read : Retest::ignore);
    const ExitStatus status = worse(fleet.missing.exit_status(), archive.status());
    return {status, std::move(fleet)};
}

}  // namespace shakedown::campaign
