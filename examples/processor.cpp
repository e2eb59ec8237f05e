// Runs a query's rows through a processor of one's own, on several threads.

#include <algorithm>
#include <iostream>

#include <millrace/Pipeline.h>

using namespace millrace::api;

/// Gives one row when its stream ends: the longest text that it saw.
class Longest final : public Processor {
public:
    std::vector<Chunk> consume(const Chunk& chunk) override {
        for (std::size_t row = 0; row < chunk[0].size(); ++row) {
            if (const std::string_view text = chunk[0].bytes(row); text.size() > longest_.size()) longest_ = text;
        }
        return {};
    }

    std::vector<Chunk> finish() override { return {{Column(std::vector{longest_})}}; }

private:
    std::string longest_;
};

int main() {
    Connection connection = Database().connect();
    const Schema schema{{"text", "String"}};
    const auto longest = [] { return std::make_unique<Longest>(); };

    Pipeline pipeline(connection.query("SELECT toString(number) FROM numbers(1000001)"));
    pipeline.resize(4).add(schema, longest);  // The longest of each stream,
    pipeline.resize(1).add(schema, longest);  // and the longest of those.
    std::cout << pipeline.run().next()->at(0).bytes(0) << '\n';
}
