#include "pipeline/Explain.h"

#include "base/Quoting.h"
#include "base/SpillLedger.h"
#include "columns/text/Escaping.h"
#include "pipeline/Executors.h"

namespace millrace {
namespace {

using Lines = std::vector<std::string>;

/// Processors of one step that have the same name and shape, and follow each other in the order of their adding.
struct Group {
    std::vector<const Processor*> members;

    const Processor& first() const { return *members.front(); }

    bool admits(const Processor& processor) const {
        const auto feedsIt = [&](const Processor* member) {
            return processor.inputCount() != 0 && &processor.input().peer()->owner() == member;
        };
        return processor.name() == first().name() && processor.inputCount() == first().inputCount() &&
               processor.outputCount() == first().outputCount() && std::ranges::none_of(members, feedsIt);
    }

    /// `Resize × 2`
    std::string title() const {
        return members.size() == 1 ? first().name() : fmt::format("{} × {}", first().name(), members.size());
    }

    /// `Resize × 2 4 → 1`
    std::string titleWithPorts() const {
        if (first().inputCount() == 1 && first().outputCount() == 1) return title();
        return fmt::format("{} {} → {}", title(), first().inputCount(), first().outputCount());
    }
};

/// The last added comes first, as it is nearest to the result.
std::vector<Group> groupsOf(const PipelineStep& step) {
    std::vector<Group> groups;
    for (const ProcessorPtr& processor : step.processors) {
        if (groups.empty() || !groups.back().admits(*processor)) groups.emplace_back();
        groups.back().members.push_back(processor.get());
    }
    std::ranges::reverse(groups);
    return groups;
}

/// Walks the steps from the result to the sources, and their groups, each with the depth at which it is printed.
void walk(const std::vector<PipelineStep>& steps, size_t depth,
          const std::function<void(const PipelineStep&, size_t)>& onStep,
          const std::function<void(const Group&, size_t)>& onGroup) {
    for (const PipelineStep& step : steps) {
        if (!step.name.empty()) onStep(step, depth);
        size_t inner = depth;
        for (const Group& group : groupsOf(step)) onGroup(group, inner++);
        walk(step.inputs, inner, onStep, onGroup);
    }
}

std::string indented(size_t depth, std::string_view text) { return fmt::format("{:{}}{}", "", 2 * depth, text); }

void addHeader(const Processor& processor, size_t depth, Lines& lines) {
    // A sink that fills shared state has only a signal for its output, so show what it takes in.
    const bool givesColumns = processor.outputCount() != 0 && !processor.output().header().empty();
    if (!givesColumns && processor.inputCount() == 0 && processor.outputCount() == 0) return;
    const Header& header =
        givesColumns || processor.inputCount() == 0 ? processor.output().header() : processor.input().header();
    if (header.empty()) lines.push_back(indented(depth, "Header:"));
    std::string_view label = "Header:";
    for (const Field& field : header) {
        lines.push_back(indented(depth, fmt::format("{:7} {} {}", std::exchange(label, ""), field.name, field.type)));
    }
}

/// What some processors have cost together.
struct Cost {
    UInt64 rowsIn = 0;
    UInt64 rowsOut = 0;
    UInt64 bytesOut = 0;
    ProcessorProfile profile;

    /// Ports between two members of `inside` are not counted.
    void add(const Processor& processor, const std::unordered_set<const Processor*>& inside = {}) {
        const auto isOuter = [&](const Port& port) { return !port.peer() || !inside.contains(&port.peer()->owner()); };
        for (size_t i = 0; i < processor.inputCount(); ++i) {
            if (isOuter(processor.input(i))) rowsIn += processor.input(i).rows();
        }
        for (size_t i = 0; i < processor.outputCount(); ++i) {
            if (!isOuter(processor.output(i))) continue;
            rowsOut += processor.output(i).rows();
            bytesOut += processor.output(i).bytes();
        }
        profile.working += processor.profile().working;
        profile.awaitingInput += processor.profile().awaitingInput;
        profile.awaitingOutput += processor.profile().awaitingOutput;
        profile.peakMemory += processor.profile().peakMemory;
    }
};

Cost costOf(const Group& group) {
    Cost cost;
    for (const Processor* member : group.members) cost.add(*member);
    return cost;
}

Cost costOf(const PipelineStep& step) {
    std::unordered_set<const Processor*> inside;
    for (const ProcessorPtr& processor : step.processors) inside.insert(processor.get());
    Cost cost;
    for (const ProcessorPtr& processor : step.processors) cost.add(*processor, inside);
    return cost;
}

std::string milliseconds(std::chrono::nanoseconds time) {
    return fmt::format("{:.2f} ms", std::chrono::duration<double, std::milli>(time).count());
}

std::string mebibytes(double bytes) { return fmt::format("{:.2f} MiB", bytes / (1 << 20)); }

std::string describe(const Cost& cost) {
    return fmt::format("rows {} → {}, {} out, time {}, memory {}", cost.rowsIn, cost.rowsOut,
                       mebibytes(static_cast<double>(cost.bytesOut)), milliseconds(cost.profile.working),
                       mebibytes(static_cast<double>(cost.profile.peakMemory)));
}

/// All the ports that lead from one group to another.
struct Edge {
    size_t from;
    size_t to;
    std::vector<const OutputPort*> ports;
};

std::vector<Edge> edgesBetween(const std::vector<Group>& groups) {
    std::unordered_map<const Processor*, size_t> groupOf;
    for (size_t index = 0; index < groups.size(); ++index) {
        for (const Processor* member : groups[index].members) groupOf[member] = index;
    }
    std::vector<Edge> edges;
    for (size_t from = 0; from < groups.size(); ++from) {
        std::map<size_t, std::vector<const OutputPort*>> targets;
        for (const Processor* member : groups[from].members) {
            for (size_t i = 0; i < member->outputCount(); ++i) {
                const OutputPort& port = member->output(i);
                const auto target = port.peer() ? groupOf.find(&port.peer()->owner()) : groupOf.end();
                if (target != groupOf.end()) targets[target->second].push_back(&port);
            }
        }
        for (auto& [to, ports] : targets) edges.push_back({.from = from, .to = to, .ports = std::move(ports)});
    }
    return edges;
}

/// A pipeline that has run.
struct Analysis {
    explicit Analysis(QueryPipeline& pipeline) {
        const auto began = std::chrono::steady_clock::now();
        PullingExecutor executor(pipeline);
        while (const std::optional<Chunk> chunk = executor.pull()) rows += chunk->rows();
        elapsed = std::chrono::steady_clock::now() - began;
        spilled = MemoryAccount::current()->ledger().written();

        // What holds a query up is the time that it cannot spread over threads.
        std::chrono::nanoseconds longest(-1);
        const auto consider = [&](const Group& group, size_t /*depth*/) {
            const std::chrono::nanoseconds perThread =
                costOf(group).profile.working / std::min(group.members.size(), pipeline.maxThreads());
            if (perThread > longest) bottleneck = &group.first();
            longest = std::max(longest, perThread);
        };
        walk(pipeline.steps(), 0, [](const PipelineStep& /*step*/, size_t /*depth*/) {}, consider);
    }

    UInt64 rows = 0;
    std::chrono::nanoseconds elapsed{};
    std::map<std::string, UInt64> spilled;
    /// The first of its group.
    const Processor* bottleneck = nullptr;
};

std::string jsonString(std::string_view text) {
    PodVector<char> out;
    writeJsonString(text, out);
    return {out.begin(), out.end()};
}

}  // namespace

Lines explainPipeline(const QueryPipeline& pipeline, bool withHeaders) {
    Lines lines;
    walk(
        pipeline.steps(), 0,
        [&](const PipelineStep& step, size_t depth) { lines.push_back(indented(depth, "(" + step.name + ")")); },
        [&](const Group& group, size_t depth) {
            lines.push_back(indented(depth, group.titleWithPorts()));
            if (withHeaders) addHeader(group.first(), depth, lines);
        });
    return lines;
}

Lines explainPipelineGraph(const QueryPipeline& pipeline, bool withHeaders) {
    Lines lines{"digraph", "{", "  rankdir=\"LR\";", "  { node [shape = rect]"};
    std::vector<Group> nodes;
    size_t clusters = 0;
    walk(
        pipeline.steps(), 0,
        [&](const PipelineStep& step, size_t /*depth*/) {
            if (clusters != 0) lines.emplace_back("    }");
            lines.push_back(fmt::format("    subgraph cluster_{} {{", clusters++));
            lines.push_back(fmt::format("      label ={};", quote(step.name, '"')));
            lines.insert(lines.end(),
                         {"      style=filled;", "      color=lightgrey;", "      node [style=filled,color=white];"});
        },
        [&](const Group& group, size_t /*depth*/) {
            lines.push_back(fmt::format("      n{} [label={}];", nodes.size(), quote(group.title(), '"')));
            nodes.push_back(group);
        });
    if (clusters != 0) lines.emplace_back("    }");
    lines.emplace_back("  }");

    for (const auto& [from, to, ports] : edgesBetween(nodes)) {
        std::string label = ports.size() > 1 ? fmt::format("× {}", ports.size()) : "";
        if (withHeaders) label += "\n" + describe(ports.front()->header());
        lines.push_back(fmt::format("  n{} -> n{} [label={}];", from, to, quote(label, '"')));
    }
    lines.emplace_back("}");
    return lines;
}

Lines explainAnalyze(QueryPipeline& pipeline) {
    const Analysis analysis(pipeline);
    Lines lines;
    walk(
        pipeline.steps(), 0,
        [&](const PipelineStep& step, size_t depth) {
            lines.push_back(indented(depth, fmt::format("({}) {}", step.name, describe(costOf(step)))));
        },
        [&](const Group& group, size_t depth) {
            const Cost cost = costOf(group);
            lines.push_back(indented(
                depth,
                fmt::format("{}: {}, waited {} for input and {} for output", group.titleWithPorts(), describe(cost),
                            milliseconds(cost.profile.awaitingInput), milliseconds(cost.profile.awaitingOutput))));
            if (&group.first() == analysis.bottleneck) lines.back() += " ← bottleneck";
        });
    for (const auto& [owner, bytes] : analysis.spilled) {
        lines.push_back(fmt::format("Spilled: {} wrote {}", owner, mebibytes(static_cast<double>(bytes))));
    }
    lines.push_back(fmt::format("Result: {} rows in {}", analysis.rows, milliseconds(analysis.elapsed)));
    return lines;
}

Lines explainAnalyzeJson(QueryPipeline& pipeline) {
    const Analysis analysis(pipeline);
    std::vector<Group> groups;
    std::string_view stepName;
    Lines nodes;
    walk(
        pipeline.steps(), 0, [&](const PipelineStep& step, size_t /*depth*/) { stepName = step.name; },
        [&](const Group& group, size_t /*depth*/) {
            const Cost cost = costOf(group);
            nodes.push_back(fmt::format(
                R"({{"name":{},"step":{},"count":{},"rows_in":{},"rows_out":{},"bytes_out":{},"time_ns":{},)"
                R"("memory":{},"bottleneck":{}}})",
                jsonString(group.first().name()), jsonString(stepName), group.members.size(), cost.rowsIn, cost.rowsOut,
                cost.bytesOut, cost.profile.working.count(), cost.profile.peakMemory,
                &group.first() == analysis.bottleneck));
            groups.push_back(group);
        });
    Lines edges;
    for (const auto& [from, to, ports] : edgesBetween(groups)) {
        UInt64 rows = 0;
        for (const OutputPort* port : ports) rows += port->rows();
        edges.push_back(fmt::format(R"({{"from":{},"to":{},"streams":{},"rows":{}}})", from, to, ports.size(), rows));
    }
    Lines spilled;
    for (const auto& [owner, bytes] : analysis.spilled) {
        spilled.push_back(fmt::format("{}:{}", jsonString(owner), bytes));
    }
    return {fmt::format(R"({{"rows":{},"elapsed_ns":{},"processors":[{}],"edges":[{}],"spilled":{{{}}}}})",
                        analysis.rows, analysis.elapsed.count(), fmt::join(nodes, ","), fmt::join(edges, ","),
                        fmt::join(spilled, ","))};
}

}  // namespace millrace
