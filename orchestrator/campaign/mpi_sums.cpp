#include "orchestrator/campaign/mpi_sums.hpp"

#include <stdexcept>

#include "kernels/collective/terms.hpp"
#include "model/clock.hpp"
#include "model/collective.hpp"
#include "orchestrator/campaign/rounds.hpp"

namespace shakedown::campaign {
namespace {

void require_mpi(bool has_worked, const char* call) {
    if (!has_worked) throw std::runtime_error(std::string(call) + " failed");
}

/// Empty if all are right.
std::string wrong_sums_in(const std::vector<float>& sums, const Terms& terms) {
    SumReport report{};
    for (unsigned i = 0; i < terms.count; ++i) {
        if (sums[i] == static_cast<float>(right_sum(terms, i)) || report.errors++ > 0) continue;
        report.index = i;
        report.found = sums[i];
    }
    return report.errors == 0 ? "" : kernels::collective::describe_wrong_sums(terms, report);
}

}  // namespace

MpiSums::MpiSums(const cluster::MpiModule& mpi, const std::vector<int>& ranks, std::size_t member)
    : mpi_(mpi), member_(member), members_(ranks.size()) {
    require_mpi(mpi.join_group(ranks.data(), static_cast<int>(ranks.size()), &group_),
                "MPI_Comm_create_group");
}

void MpiSums::measure(Result& row, std::uint64_t bytes, const Technique& technique) {
    Terms terms = kernels::collective::first_terms(technique.seed, bytes, member_, members_);
    std::vector<float> own(terms.count);
    std::vector<float> sums(terms.count);
    std::string wrong;
    const auto all_reduce = [&] {
        kernels::collective::advance(terms);
        for (unsigned i = 0; i < terms.count; ++i) own[i] = static_cast<float>(own_term(terms, i));
        most_of(0);  // all start together
        const auto start = std::chrono::steady_clock::now();
        require_mpi(mpi_.sum(own.data(), sums.data(), static_cast<int>(terms.count), &group_),
                    "MPI_Allreduce");
        const double seconds = most_of(seconds_since(start));
        // It goes on after a wrong answer, or the others would wait for it.
        if (wrong.empty()) wrong = wrong_sums_in(sums, terms);
        return seconds;
    };

    // Every rank has the same times, and so comes to the same rounds.
    Rounds rounds(technique);
    protocol::Round round = rounds.after(0);
    while (round.iterations > 0) {
        double seconds = 0;
        for (std::uint64_t i = 0; i < round.iterations; ++i) seconds += all_reduce();
        round = rounds.after(seconds);
    }
    if (!wrong.empty()) return set_failure(row, Status::wrong_answer, wrong);
    for (double& sample : round.samples)
        sample = collective::bus_bandwidth(bytes, members_, sample);
    set_samples(row, std::move(round.samples));
}

double MpiSums::most_of(double own) {
    require_mpi(mpi_.most(&own, &group_), "MPI_Allreduce");
    return own;
}

}  // namespace shakedown::campaign
