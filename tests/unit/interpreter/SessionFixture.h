#pragma once

#include <gtest/gtest.h>

#include "interpreter/RunSql.h"

namespace millrace {

/// A session on an instance of its own.
class SessionFixture : public testing::Test {
protected:
    SessionFixture() { setenv("TZ", "UTC", 1); }

    /// What the statements print.
    std::string run(std::string_view sql) { return runSql(session, sql); }

    BlockIO begin(std::string_view sql) { return executeQuery(*parseStatement(sql), sql, session); }

    Instance instance;
    Session session{instance};
};

}  // namespace millrace
