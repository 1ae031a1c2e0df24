#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/port.hpp"
#include "orchestrator/campaign/device_log.hpp"
#include "orchestrator/campaign/port_link.hpp"
#include "orchestrator/campaign/task_queue.hpp"

namespace shakedown::campaign {

/// Whether the run looks at ports at all.
bool takes_ports(const RunInfo& run, config::Catalog catalog);

/// For a dry run: `the ports are mlx5_0, mlx5_1 (down), under spine.leaf1`.
std::string describe_ports(const Orders& orders);

/// The leader's account of its node's ports. Who a port's partners will be is not known beforehand,
/// so what it owes is a row of the port itself, which stands until its last round is over.
class PortLog {
public:
    /// Journals the ports as they are now, and what each owes. A lone node can measure none.
    PortLog(const Orders& orders, config::Catalog catalog, bool is_alone, Recorder& recorder);

    /// Those that were up.
    std::vector<PortRecord> ports_to_measure() const;

    port::Roster enrol(const std::vector<PortNews>& news, std::string_view cpu);

    /// Journals the results of the ports that have sent.
    port::Echoes add(const port::Turn& turn, std::vector<PortNews> news);

    /// Settles what each port owed.
    void close(const port::Over& over);

    /// Journals the ports again, with their counters' `after`.
    void read_again();

private:
    struct Account {
        PortRecord record;
        TaskQueue owed;
        bool was_up = false;
        bool is_judged = true;
        bool has_gone_down = false;
        bool had_partner = false;
        bool is_unreadable = false;
        bool is_cut_off = false;  // its rank has fallen silent
        protocol::Opened obstacle;
    };

    void spare_management_port();
    void look_at(Account& account);
    void leave_out(const std::string& why);
    void settle(Account& account, const port::Over& over, bool is_asked_for);
    void finish(Account& account);
    port::Echo add(Account& account, const port::Turn& turn, const port::End& end, PortNews news);

    const Orders& orders_;
    config::Catalog catalog_;
    Recorder& recorder_;
    ResultLog log_;
    std::map<std::string, Account> accounts_;
    double began_ = 0;
};

}  // namespace shakedown::campaign
