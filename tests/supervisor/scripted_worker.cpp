// A stand-in for a worker or the monitor, for the faults that no healthy machine has. It measures
// nothing: every figure is made up. Tests link it into a folder as shakedown-worker-NAME or
// shakedown-monitor, and tell it what to do with a script (see script.hpp).

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <thread>

#include "model/codec.hpp"
#include "model/parent_link.hpp"
#include "model/protocol.hpp"
#include "model/text.hpp"
#include "model/version.hpp"
#include "tests/supervisor/script.hpp"

namespace shakedown::scripted {
namespace {

using namespace protocol;

constexpr int points_per_task = 3;

/// Acts out the cues that are the same at any moment, and gives the others' word.
std::string act(Script& script, const std::string& moment) {
    Params cue = script.reach(moment);
    std::string action = cue["do"];
    if (action == "crash" || action == "hang" || action == "exit")
        fmt::print(stderr, "scripted {} at {}\n", action, moment);
    if (action == "crash") std::raise(SIGKILL);
    if (action == "exit") _exit(static_cast<int>(numeric_fact(cue, "status")));
    if (action == "garbage" && write(socket_descriptor, "garbage", 7) < 0) _exit(1);
    if (action == "nonsense") ParentLink(socket_descriptor).send("\xff in a sound frame");
    if (action == "sleep")
        std::this_thread::sleep_for(std::chrono::duration<double>(numeric_fact(cue, "seconds")));
    while (action == "hang") pause();
    while (action == "babble") fmt::print("scripted babble\n");
    while (action == "hold" && !std::filesystem::exists(script.path() + ".go"))
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return action;
}

class StandIn {
public:
    explicit StandIn(const std::string& program) : script_(program) {}

    template <class Request>
    void serve() {
        while (const auto payload = link_.receive())
            std::visit([this](const auto& request) { this->answer(request); },
                       decode<Request>(*payload));
    }

private:
    void reply(const WorkerReply& message) const { link_.send(encode(message)); }
    void report(const MonitorReply& message) const { link_.send(encode(message)); }

    void answer(const Describe& request) {
        script_.place["node"] = request.node;
        const std::string action = act(script_, "describe");
        Description description{action == "other_version" ? "0.0" : std::string(version()),
                                script_.place["backend"]};
        if (const auto kind = from_name<DeviceState>(action)) {
            description.problem = "scripted " + action;
            description.problem_kind = *kind;
        } else {
            description.devices = script_.devices();
        }
        reply(description);
    }

    void answer(const Open& request) {
        script_.place["node"] = request.node;
        script_.place["device"] = request.device;
        script_.place["profile"] = request.profile ? "yes" : "no";
        const std::string action = act(script_, "open");
        const std::vector<DeviceRecord> listed = script_.devices();
        if (!listed.empty() && std::ranges::count(listed, request.device, &DeviceRecord::id) == 0)
            return reply(Opened{DeviceState::broken, "this process does not see the device"});
        const auto state = from_name<DeviceState>(action);
        reply(state ? Opened{*state, "scripted " + action} : Opened{});
    }

    void answer(const Measure& request) {
        script_.place["task"] = request.task.benchmark;
        is_in_pair_ = request.members > 1;
        if (is_in_pair_) {
            script_.place["member"] = std::to_string(request.member);
            script_.place["sees"] = environment("CUDA_VISIBLE_DEVICES");
        }
        if (request.task.benchmark == "collective.allreduce") return all_reduce(request);
        bool poisoned = false;
        const int points = act(script_, "task") == "nothing" ? 0 : points_per_task;
        for (int point = 0; point < points && !poisoned; ++point) {
            script_.place["point"] = std::to_string(point);
            Result row{.metric = request.task.benchmark,
                       .params = fmt::format("point={}", point),
                       .unit = "us",
                       .better = Better::lower,
                       .timer = "host",
                       .method = "scripted/1",
                       .headline = point == 0,
                       .judged = point == 0};
            if (row.metric == "transfer.bandwidth" && point == 0) {  // as the verdict knows it
                row.params = "direction=to_device";
                row.method = "pinned-copy/1";
            }
            if (std::ranges::count(request.settled, row.params, &Result::params) == 0)
                poisoned = !measure(row);
        }
        script_.place.erase("point");
        act(script_, "finish");
        reply(Finished{poisoned});
    }

    /// False if the process is spoilt.
    bool measure(Result row) {
        reply(Started{row, script_.reach("plan")["do"] == "long" ? 3600.0 : 0.0});
        const std::string action = act(script_, "point");
        set_samples(row,
                    action == "slow" ? std::vector{3.98, 4.0, 4.02} : std::vector{1.99, 2.0, 2.01});
        if (is_in_pair_) row.samples = take_rounds();
        if (action == "nan") row.samples[1] = no_value;
        if (action == "no_samples") row.samples.clear();
        if (action == "poison") set_failure(row, Status::error, "scripted device error");
        if (const auto status = from_name<Status>(action))
            set_failure(row, *status, "scripted " + action);
        reply(row);
        return action != "poison";
    }

    /// An iteration takes 10 ms, or a `slow` member 20 ms, or so they say.
    void all_reduce(const Measure& request) {
        script_.place["members"] = std::to_string(request.members);
        Result row{.metric = request.task.benchmark,
                   .params = "bytes=" + request.task.settings.at("bytes").back() + " library=nccl",
                   .unit = "GB/s",
                   .better = Better::higher,
                   .timer = "host",
                   .method = "scripted/1",
                   .headline = true,
                   .judged = true};
        reply(Started{row});
        script_.place["first"] = ask<Offers>(Offer{script_.place["device"]}).bytes.at(0);
        const std::string action = act(script_, "point");
        if (const auto status = from_name<Status>(action)) {
            set_failure(row, *status, "scripted " + action);
        } else {
            auto round = ask<Round>(NextRound{});
            while (round.iterations > 0) {
                act(script_, "round");
                round = ask<Round>(NextRound{action == "slow" ? 0.02 : 0.01});
            }
            for (double& sample : round.samples) sample = 1 / sample;
            set_samples(row, round.samples);
        }
        reply(row);
        reply(Finished{});
    }

    /// An iteration takes the sender 1 ms and the receiver 2 ms, or so they say.
    std::vector<double> take_rounds() {
        const bool sends = script_.place["member"] == "0";
        script_.place["peer"] = ask<Offers>(Offer{script_.place["device"]}).bytes.at(sends ? 1 : 0);
        auto round = ask<Round>(NextRound{});
        while (round.iterations > 0) {
            script_.place["iterations"] = std::to_string(round.iterations);
            act(script_, "round");
            round = ask<Round>(
                NextRound{static_cast<double>(round.iterations) * (sends ? 1e-3 : 2e-3)});
        }
        return round.samples;
    }

    template <class Answer>
    Answer ask(const WorkerReply& question) {
        reply(question);
        const auto payload = link_.receive();
        if (!payload) throw std::runtime_error("the task was called off");
        return std::get<Answer>(decode<WorkerRequest>(*payload));
    }

    static void answer(const auto& /*request*/) { throw std::logic_error("a request out of turn"); }

    void answer(const Survey& /*request*/) {
        act(script_, "survey");
        report(Surveyed{script_.devices()});
    }

    void answer(const Inspect& request) {
        script_.place["device"] = request.device;
        const std::string action = act(script_, "inspect");
        Counter replays{counter::pcie_replays, action == "replays" ? 520 : 500};
        if (inspections_ > 0) replays.after = 500 + inspections_;
        ++inspections_;
        report(Inspection{.facts = {{device_fact::serial, "serial of " + request.device}},
                          .counters = {replays},
                          .processes = action == "busy" ? 1 : 0});
    }

    void answer(const Watch& request) {
        script_.place["own_processes"] = std::to_string(request.own_processes);
        xids_ = act(script_, "watch") == "xids" ? 1000 : 0;
        report(Watching{});
    }

    void answer(const Unwatch& /*request*/) {
        Observation observation{{.readings = {{.sm_clock_mhz = 1000}}, .other_processes = 0}};
        for (int i = 0; i < xids_; ++i)
            observation.events.push_back({"", 1.0 * i, EventKind::xid, 79, "scripted Xid"});
        report(observation);
    }

    Script script_;
    ParentLink link_{socket_descriptor};
    std::uint64_t inspections_ = 0;
    int xids_ = 0;
    bool is_in_pair_ = false;
};

}  // namespace
}  // namespace shakedown::scripted

int main(int /*argc*/, char** argv) try {
    const std::string path = argv[0];
    const std::string program = path.substr(path.rfind('-') + 1);
    shakedown::scripted::StandIn stand_in(program);
    if (program == "monitor")
        stand_in.serve<shakedown::protocol::MonitorRequest>();
    else
        stand_in.serve<shakedown::protocol::WorkerRequest>();
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 2;
}
