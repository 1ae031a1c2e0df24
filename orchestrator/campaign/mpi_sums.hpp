#pragma once

#include <cstdint>
#include <vector>

#include "model/result.hpp"
#include "model/suite.hpp"
#include "orchestrator/cluster/mpi_module.hpp"

namespace shakedown::campaign {

/// Some of the world's ranks, which all-reduce arrays of floats in host memory. Each of them makes
/// the same calls, and every call waits for all. They throw std::runtime_error if MPI fails.
class MpiSums {
public:
    /// `ranks` holds this one, at the place `member`.
    MpiSums(const cluster::MpiModule& mpi, const std::vector<int>& ranks, std::size_t member);
    MpiSums(const MpiSums&) = delete;
    MpiSums& operator=(const MpiSums&) = delete;
    ~MpiSums() { mpi_.leave_group(&group_); }

    /// Gives `row` its bus bandwidths, or a wrong answer if this rank saw one.
    void measure(Result& row, std::uint64_t bytes, const Technique& technique);

private:
    double most_of(double own);

    const cluster::MpiModule& mpi_;
    std::size_t member_;
    std::size_t members_;
    cluster::MpiHandle group_ = nullptr;
};

}  // namespace shakedown::campaign
