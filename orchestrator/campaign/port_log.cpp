#include "orchestrator/campaign/port_log.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/clock.hpp"
#include "model/fabric_run.hpp"
#include "model/port_memory.hpp"
#include "model/units.hpp"
#include "orchestrator/campaign/event_now.hpp"
#include "orchestrator/campaign/within.hpp"
#include "orchestrator/cluster/mpi_network.hpp"
#include "orchestrator/site/ports.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::campaign {
namespace {

Halt cut_off_by(std::string reason) {
    return {.reason = std::move(reason), .why = WhyNotRun::interrupted};
}

std::vector<PortRecord> ports_for(const RunInfo& run) {
    return site::choose_ports(named_ports(run), needs_no_device(run));
}

/// Counters come from the adapter's firmware, which may hang.
std::string no_answer_about(std::string_view what, const Orders& orders) {
    return fmt::format("/sys gave no answer about {} within {}", what,
                       format_seconds(orders.run.suite.timeout_s));
}

}  // namespace

bool takes_ports(const RunInfo& run, config::Catalog catalog) {
    return has_scope(run.suite, catalog, Scope::port_pair) || !named_ports(run).empty();
}

std::string describe_ports(const Orders& orders) {
    std::vector<std::string> names;
    for (const PortRecord& port : ports_for(orders.run))
        names.push_back(is_up(port) ? port.name : port.name + " (down)");
    if (names.empty()) return "no network port would be tested";
    return fmt::format("the ports are {}{}{}", text::join(names, ", "),
                       orders.switches.empty() ? "" : ", under ", orders.switches);
}

PortLog::PortLog(const Orders& orders, config::Catalog catalog, bool is_alone, Recorder& recorder)
    : orders_(orders), catalog_(catalog), recorder_(recorder), log_(recorder, orders.node.name) {
    auto ports = within(orders.run.suite.timeout_s, [run = orders.run] { return ports_for(run); });
    if (!ports) {
        recorder.add(event_now(EventKind::gap, no_answer_about("the network ports", orders)));
        return;
    }
    for (PortRecord& port : *ports) {
        recorder.add(port);
        const Result whose{.backend = port_backend, .subject = {.port = port.name}};
        const bool was_up = is_up(port);
        accounts_.emplace(
            whose.subject.port,
            Account{std::move(port), TaskQueue(orders, catalog, Scope::port_pair, whose, recorder),
                    was_up});
    }
    if (ports_to_measure().empty()) {
        leave_out(accounts_.empty() && !needs_no_device(orders.run)
                      ? "the node has no RDMA port, and --ports names no other"
                      : "the node has no network port that is up");
        return;
    }

    const bool is_asked_for = needs_no_device(orders.run) || !named_ports(orders.run).empty();
    const bool is_excused = is_alone && orders.may_be_alone && !is_asked_for;
    const std::string lone = "it takes two nodes in one MPI step";
    bool owes_any = false;
    for (auto& [name, account] : accounts_) {
        if (!account.was_up) continue;
        owes_any = owes_any || !account.owed.tasks().empty();
        if (!is_excused) account.owed.announce();
        if (is_alone)
            account.owed.abandon_all(orders.may_be_alone ? Halt{.reason = lone} : cut_off_by(lone));
    }
    if (is_excused && owes_any) leave_out(lone);
}

/// A node on which nothing at all was measured must not pass.
void PortLog::leave_out(const std::string& why) {
    if (!has_scope(orders_.run.suite, catalog_, Scope::port_pair)) return;
    recorder_.add(event_now(needs_no_device(orders_.run) ? EventKind::gap : EventKind::note,
                            "the fabric is left out: " + why));
}

std::vector<PortRecord> PortLog::ports_to_measure() const {
    std::vector<PortRecord> ports;
    for (const auto& [name, account] : accounts_)
        if (account.was_up) ports.push_back(account.record);
    return ports;
}

port::Roster PortLog::enrol(const std::vector<PortNews>& news, std::string_view cpu) {
    began_ = wall_time();
    spare_management_port();
    port::Roster roster{.switches = orders_.switches};
    for (auto& [name, account] : accounts_) {
        const auto own = std::ranges::find(news, name, &PortNews::port);
        account.is_cut_off = own == news.end();
        if (account.is_cut_off) continue;
        account.obstacle = own->obstacle;
        if (own->address.empty()) continue;
        const Facts& facts = account.record.facts;
        roster.ports.push_back({.name = name,
                                .kind = fmt::format("{}, {}", cpu, fact(facts, port_fact::adapter)),
                                .has_rdma = has_rdma(account.record),
                                .is_owed = !account.owed.tasks().empty(),
                                .address = own->address});
    }
    return roster;
}

/// Logins, file systems and the ranks use it meanwhile, and Slurm's topology is not about it.
void PortLog::spare_management_port() {
    const auto own = accounts_.find(cluster::management_interface());
    if (own == accounts_.end() || accounts_.size() == 1 || !named_ports(orders_.run).empty())
        return;
    own->second.is_judged = false;
    recorder_.add(event_now(EventKind::note,
                            fmt::format("{} is the management port, so its rate is not judged "
                                        "unless --ports names it",
                                        own->first)));
}

port::Echoes PortLog::add(const port::Turn& turn, std::vector<PortNews> news) {
    port::Echoes echoes;
    for (const port::End& end : turn.ends) {
        Account& account = accounts_.at(end.port);
        const auto own = std::ranges::find(news, end.port, &PortNews::port);
        account.is_cut_off = own == news.end();
        echoes.push_back(account.is_cut_off ? port::Echo{.port = end.port}
                                            : add(account, turn, end, std::move(*own)));
    }
    return echoes;
}

port::Echo PortLog::add(Account& account, const port::Turn& turn, const port::End& end,
                        PortNews news) {
    port::Echo echo{.port = end.port, .address = std::move(news.address)};
    account.had_partner = true;
    account.obstacle = std::move(news.obstacle);
    for (Result& result : news.results) {
        echo.has_failed = echo.has_failed || exit_status_of(result.status) != ExitStatus::done;
        result.judged = result.judged && account.is_judged;
        if (result.status == Status::ok && account.is_judged)
            (is_from_gpu_memory(result.params) ? echo.from_device : echo.from_host) =
                result.value();
        result.details =
            with_round(result.details, {turn.began, turn.round, end.flows, turn.purpose});
        if (end.sends) log_.add(result);
    }
    // At once, so that the port is named even if this step does not end well.
    if (echo.has_failed) look_at(account);
    if (account.has_gone_down) echo.address.clear();
    return echo;
}

void PortLog::close(const port::Over& over) {
    const bool has_figures = std::ranges::any_of(accounts_, [](const auto& entry) {
        const Account& account = entry.second;
        return account.had_partner || (account.was_up && account.owed.tasks().empty());
    });
    const bool is_asked_for =
        !named_ports(orders_.run).empty() || (needs_no_device(orders_.run) && !has_figures);
    for (auto& [name, account] : accounts_)
        if (account.was_up) settle(account, over, is_asked_for);
    recorder_.flush();
}

void PortLog::settle(Account& account, const port::Over& over, bool is_asked_for) {
    const auto do_without = [&](const std::string& why) {
        if (is_asked_for)
            account.owed.abandon_all({.reason = why});
        else
            account.owed.waive_all(why);
    };
    if (!account.had_partner) look_at(account);
    // A port that is down has given its answer, and its record holds that.
    if (account.has_gone_down) return finish(account);
    if (!over.problem.empty()) return account.owed.abandon_all(cut_off_by(over.problem));
    if (account.is_cut_off) return account.owed.abandon_all(cut_off_by("its rank fell silent"));
    const auto& [state, reason] = account.obstacle;
    if (state == DeviceState::not_compiled) return do_without(reason);
    if (state != DeviceState::ready) return account.owed.abandon_all({.reason = reason});
    if (account.had_partner) return finish(account);
    if (!over.all_answered)
        return account.owed.abandon_all(
            cut_off_by("the nodes that might be its partners are lost"));
    do_without("no other node can use a port of that name");
}

void PortLog::finish(Account& account) {
    for (const PlannedTask& planned : account.owed.tasks())
        recorder_.add(Measurement{.backend = planned.row.backend,
                                  .task = planned.row.task,
                                  .started = began_,
                                  .seconds = wall_time() - began_,
                                  .subject = planned.row.subject});
    account.owed.finish_all();
}

void PortLog::read_again() {
    for (auto& [name, account] : accounts_) look_at(account);
}

void PortLog::look_at(Account& account) {
    if (account.is_unreadable) return;
    auto now = within(orders_.run.suite.timeout_s, [record = account.record]() mutable {
        site::read_again(record);
        return record;
    });
    account.is_unreadable = !now;
    if (!now)
        return recorder_.add(
            event_now(EventKind::gap, no_answer_about(account.record.name, orders_)));
    account.record = std::move(*now);
    account.has_gone_down = !is_up(account.record);
    recorder_.add(account.record);
}

}  // namespace shakedown::campaign
