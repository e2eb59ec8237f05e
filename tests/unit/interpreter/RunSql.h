#pragma once

#include "formats/FormatPipes.h"
#include "interpreter/ExecuteQuery.h"
#include "pipeline/Executors.h"
#include "sql/Statement.h"

namespace millrace {

/// Runs statements to their end, and returns their results as TabSeparated.
inline std::string runSql(Session& session, std::string_view sql) {
    std::string output;
    size_t offset = 0;
    while (const auto statement = parseStatement(sql, offset, parseOptionsOf(session))) {
        BlockIO io = executeQuery(*statement, sql, session);
        io.process->run([&] {
            if (io.pipeline.isPulling()) {
                io.pipeline.complete(
                    makeOutputFormat("TabSeparated", stringSink(output), io.pipeline.header(), io.settings));
            }
            if (!io.pipeline.isEmpty()) CompletedExecutor(io.pipeline).execute();
            io.finish();
        });
    }
    return output;
}

}  // namespace millrace
