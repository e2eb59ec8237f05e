#pragma once

#include <gtest/gtest.h>

#include "interpreter/ExecuteQuery.h"
#include "sql/Statement.h"

namespace millrace {

/// A session on an instance of its own.
class SessionFixture : public testing::Test {
protected:
    SessionFixture() { setenv("TZ", "UTC", 1); }

    /// What the statements print.
    std::string run(std::string_view sql) {
        std::string output;
        for (size_t offset = 0; executeQuery(sql, offset, session, {.output = stringSink(output)});) {
        }
        return output;
    }

    BlockIO begin(std::string_view sql) { return executeQuery(*parseStatement(sql), sql, session); }

    Instance instance;
    Session session{instance};
};

}  // namespace millrace
