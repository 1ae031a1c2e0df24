#include "orchestrator/supervisor/command.hpp"

#include <fcntl.h>
#include <poll.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "model/text.hpp"

namespace shakedown::supervisor {
namespace {

std::string on_path(const std::string& program) {
    if (program.find('/') != std::string::npos) return program;
    const std::string path = environment("PATH");
    for (const std::string_view folder : split(path, ':'))
        if (std::string file = std::string(folder) + '/' + program;
            !folder.empty() && access(file.c_str(), X_OK) == 0)
            return file;
    throw std::system_error(ENOENT, std::generic_category(), program + " is not on PATH");
}

/// The command's end of a stream. Of one that is kept, `ours` becomes the other end.
Descriptor open_stream(Stream stream, Descriptor& ours) {
    std::array<int, 2> ends{-1, -1};
    switch (stream) {
        case Stream::kept:
            if (pipe2(ends.data(), O_CLOEXEC) != 0) ends[1] = -1;
            break;
        case Stream::dropped: ends[1] = open("/dev/null", O_WRONLY | O_CLOEXEC); break;
        case Stream::to_output: ends[1] = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0); break;
        case Stream::to_errors: ends[1] = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0); break;
    }
    if (ends[1] < 0) throw std::system_error(errno, std::generic_category(), "no file descriptor");
    ours = Descriptor(ends[0]);
    if (ours.is_open()) fcntl(ours.get(), F_SETFL, O_NONBLOCK);
    return Descriptor(ends[1]);
}

void take_in(Descriptor& pipe, std::string& text, std::uint64_t& bytes, std::size_t most) {
    std::array<char, 4096> block{};
    for (int blocks = 0; pipe.is_open() && blocks < 256; ++blocks) {  // a flood keeps no deadline
        const ssize_t size = read(pipe.get(), block.data(), block.size());
        if (size < 0) return;
        if (size == 0) pipe = Descriptor();
        text.append(block.data(), size);
        bytes += size;
        if (text.size() / 2 > most) text.erase(most / 2, text.size() - most);
    }
}

}  // namespace

RunningCommand::RunningCommand(const Command& command) : most_bytes_(command.most_bytes) {
    try {
        std::vector<std::string> words = command.words;
        words.front() = on_path(words.front());
        const Descriptor output = open_stream(command.output, output_);
        const Descriptor errors = open_stream(command.errors, errors_);
        process_.emplace(std::move(words), output.get(), errors.get(), command.variables,
                         command.inherits_variables);
    } catch (const std::system_error& error) {
        outcome_ = {.status = 127, .errors = error.what() + std::string("\n")};
    }
}

bool RunningCommand::wait_until(Deadline deadline) {
    // Not until the pipes close: what it has started may keep them open.
    while (!outcome_.status) {
        if (const auto ending = process_->wait_until(Clock::now()))
            outcome_.status = ending->signal != 0 ? 128 + ending->signal : ending->status;
        take_in(output_, outcome_.output, outcome_.output_bytes, most_bytes_);
        take_in(errors_, outcome_.errors, outcome_.error_bytes, most_bytes_);
        if (outcome_.status || Clock::now() >= deadline) break;
        std::array<pollfd, 2> pipes{{{output_.get(), POLLIN, 0}, {errors_.get(), POLLIN, 0}}};
        poll(pipes.data(), pipes.size(), 10);
    }
    return outcome_.status.has_value();
}

void RunningCommand::signal(int number) const {
    if (!outcome_.status) kill(process_->id(), number);
}

void RunningCommand::signal_group(int number) const {
    if (!outcome_.status) kill(-process_->id(), number);
}

Outcome run_command(const Command& command, double seconds) {
    RunningCommand running(command);
    running.wait_until(deadline_in(seconds));
    return running.outcome();
}

std::string last_line(std::string_view text) {
    text = trim(text);
    return std::string(text.substr(text.rfind('\n') + 1));
}

}  // namespace shakedown::supervisor
