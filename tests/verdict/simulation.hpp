#pragma once

#include <algorithm>
#include <array>
#include <random>

#include "tests/verdict/made_up.hpp"

namespace shakedown::made_up {

enum class Hosts {
    /// Launch times differ as the devices do. They have a Pareto tail within a device, and their
    /// medians scatter by Student's t between devices.
    quiet,
    /// As those of real H100s. Launch times scatter by 4 to 8%. Transfers scatter by 1%, but in
    /// each fleet 5 to 50% of the hosts are slow, by up to 33% to the device, 16% back and 49% both
    /// ways. In all that makes 3 to 23%.
    busy,
};

/// Fleets whose devices differ by `spread`, independently in each of 48 device-side rows. They have
/// 12 host-side rows too.
class Simulation {
public:
    Simulation(std::uint64_t seed, double spread, Hosts hosts = Hosts::quiet)
        : random_(seed), spread_(spread), hosts_(hosts) {}

    /// One GPU in eight, from the first on, is worse by `slow_by` in one device-side row. Nodes
    /// hold eight, but in a small fleet of busy hosts only one, so that the hosts differ.
    fleet::Fleet fleet(std::size_t gpus, double slow_by) {
        const std::size_t per_node = hosts_ == Hosts::busy && gpus <= 16 ? 1 : 8;
        slow_hosts_ = hosts_ == Hosts::busy ? between(0.05, 0.5) : 0;
        fleet::FleetBuilder builder;
        int number = 0;
        for (std::size_t done = 0; done < gpus; done += per_node)
            builder.add(report(++number, std::min(gpus - done, per_node),
                               done % one_slow_in == 0 ? slow_by : 0));
        return std::move(builder).finish();
    }

    static constexpr std::size_t one_slow_in = 8;

private:
    static constexpr std::size_t device_rows = 48;
    static constexpr std::size_t host_rows = 12;

    NodeReport report(int number, std::size_t gpus, double slow_by) {
        NodeReport report = node(std::vector<double>(gpus, 100), bandwidth, number);
        report.results.clear();
        const double slowness =
            hosts_ == Hosts::busy && between(0, 1) < slow_hosts_ ? between(0.5, 1) : 0;
        for (std::size_t gpu = 0; gpu < gpus; ++gpu) {
            const auto add = [&](const Metric& metric, std::size_t row,
                                 std::vector<double> samples) {
                add_result(report, gpu, metric, std::move(samples)).params =
                    fmt::format("row={}", row);
            };
            const std::size_t slow_row = gpu == 0 ? random_() % device_rows : device_rows;
            for (std::size_t row = 0; row < device_rows; ++row) {
                const bool is_rate = row % 2 == 0;
                const double worse = row == slow_row ? slow_by : 0;
                add(is_rate ? bandwidth : latency, row,
                    {100 * own_speed() * (is_rate ? 1 - worse : 1 + worse)});
            }
            for (std::size_t row = 0; row < host_rows; ++row) {
                if (hosts_ == Hosts::quiet)
                    add(launch, row, launch_times());
                else if (row < host_rows / 2)
                    add(launch, row, {scattered(10, 0.04 + (0.008 * static_cast<double>(row)))});
                else
                    add_transfer(report, gpu, row, slowness);
            }
        }
        report.measurements.clear();
        return report;
    }

    /// Under its real name, since the direction has a say in what a host may cost.
    void add_transfer(NodeReport& report, std::size_t gpu, std::size_t row, double slowness) {
        constexpr std::array<std::pair<const char*, double>, 3> directions{
            {{"to_device", 0.33}, {"to_host", 0.16}, {"both", 0.49}}};
        const auto& [direction, most_loss] = directions.at(row % directions.size());
        Result& result =
            add_result(report, gpu, transfer, {scattered(55 * (1 - (slowness * most_loss)), 0.01)});
        result.backend = row % 2 == 0 ? "cuda" : "opencl";
        result.params = fmt::format("direction={}", direction);
        result.method = "pinned-copy/1";
    }

    double between(double least, double most) {
        return std::uniform_real_distribution(least, most)(random_);
    }

    double scattered(double usual, double by) {
        return usual * std::lognormal_distribution(0.0, by)(random_);
    }

    double own_speed() { return std::normal_distribution(1.0, spread_)(random_); }

    std::vector<double> launch_times() {
        const double usual =
            10 * own_speed() * (1 + (0.005 * std::student_t_distribution(5.0)(random_)));
        std::vector<double> times(25);
        for (double& time : times)
            time = usual * (0.95 + (0.05 * std::exp(std::exponential_distribution(1.5)(random_))));
        return times;
    }

    std::mt19937_64 random_;
    double spread_;
    Hosts hosts_;
    double slow_hosts_ = 0;  // as a share of the present fleet
};

/// The grades of the healthy and of the slow GPUs of simulated fleets.
struct Outcomes {
    std::string healthy;  // the letters of `grades`
    std::string slow;

    void add(const verdict::Verdict& verdict) {
        const std::string letters = grades(verdict);
        for (std::size_t i = 0; i < letters.size(); ++i)
            (i % Simulation::one_slow_in == 0 ? slow : healthy) += letters[i];
    }
};

inline double share_of(char grade, const std::string& letters) {
    return static_cast<double>(std::ranges::count(letters, grade)) /
           static_cast<double>(letters.size());
}

}  // namespace shakedown::made_up
