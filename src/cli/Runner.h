#pragma once

#include "cli/Backend.h"
#include "cli/Interrupts.h"

namespace millrace {

/// The texts that the command line gives to run. With none, a person is at the terminal.
std::vector<std::string> collectScripts(const Options& options);

/// Runs texts of statements, here or on a server, and writes their results to standard output.
class Runner {
public:
    /// For a person, it shows each statement's progress, and then its rows and time. Make it before any thread starts.
    Runner(const Options& options, bool forPerson);

    /// Throws the error of the first statement that fails, unless the options say to go on. `format` replaces the
    /// usual one.
    void run(std::string_view script, std::string_view format = {});
    /// The result of a query in TabSeparatedRaw.
    std::string fetch(std::string_view query);

    const std::string& database() const { return session_.database; }

private:
    void runStatement(const ast::Statement& statement, std::string_view text, std::string_view format);

    const Options& options_;
    const bool forPerson_;
    InsertData input_;
    const ByteSinkPtr output_ = standardOutputSink();
    const Interrupts::Signals signals_;
    Instance instance_;
    Interrupts interrupts_{signals_, instance_.processes};
    Session session_{instance_};
    std::unique_ptr<Backend> backend_;
};

}  // namespace millrace
