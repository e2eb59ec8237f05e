// Functions of a sequence of events, each of which is a time and the conditions that held at it.

#include "base/Cancellation.h"
#include "base/Quoting.h"
#include "base/Re2.h"
#include "columns/StateAccumulator.h"
#include "columns/WrappingAccumulator.h"
#include "functions/SortRecords.h"
#include "functions/aggregate/DerivedArguments.h"
#include "functions/aggregate/ListAccumulator.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

constexpr size_t kMostConditions = 32;

/// A UInt32 with a bit for each of the call's conditions, the first being the lowest.
ExprPtr conditionBits(const AggregateBinding& call, size_t first) {
    for (size_t index = first; index < call.size(); ++index)
        call.require(index, call.type(index).physical() == Physical::UInt8, "a condition");
    const auto kernel = [](const KernelInput& input) {
        PodVector<UInt32> bits(input.rows, 0);
        for (size_t index = 0; index < input.size(); ++index) {
            const ColumnPtr column = input.flat(index);
            std::ranges::transform(bits, column->values<UInt8>(), bits.begin(),
                                   [index](UInt32 word, UInt8 holds) { return word | (UInt32{holds != 0} << index); });
        }
        return Column::fixed(std::move(bits));
    };
    return derive("conditionBits", TypeId::UInt32, kernel, {call.arguments().begin() + first, call.arguments().end()});
}

template <class Time>
struct [[gnu::packed]] Event {
    Time time;
    UInt32 bits;
};

/// An aggregate whose `finish(events, out)` is given each group's events in the order of time. Those at which no
/// condition held are dropped, unless `keepsIdle`.
template <class Finish>
BoundAggregate bindEvents(const AggregateBinding& call, const DataType& result, bool keepsIdle, const Finish& finish) {
    const DataType type = call.type(0);
    call.require(0, type.isUnsigned() || type.is(TypeId::Date) || type.is(TypeId::DateTime),
                 "a Date, a DateTime or an unsigned integer");
    const auto bindAs = [&]<class Time>() {
        const auto sortAndFinish = [finish](std::span<Event<Time>> events, ColumnBuilder& out) {
            sortRecords(events, [](const Event<Time>& event) -> UInt64 { return event.time; });
            finish(std::span<const Event<Time>>(events), out);
        };
        const ExprPtr time = storedNumber(call[0], numberType<Time>(), call.context());
        const ExprPtr bits = conditionBits(call, 1);
        const auto function =
            std::make_shared<const AggregateFunction>(recordAggregate<Event<Time>>(result, sortAndFinish));
        if (keepsIdle) return call.returns(*function, {packed({time, bits})});
        return call.returns(*onlyWhereTrue(function, TypeId::UInt32), {packed({time, bits}), bits});
    };
    return type.width() <= sizeof(UInt32) ? bindAs.template operator()<UInt32>() : bindAs.template operator()<UInt64>();
}

struct FunnelRules {
    UInt64 window;
    size_t steps;
    bool strictDeduplication = false;
    bool strictOrder = false;
    bool strictIncrease = false;
};

/// Follows the chains of steps through events that come in the order of time, and for one time in the order of step.
class Funnel {
public:
    explicit Funnel(const FunnelRules& rules) : rules_(rules) {}

    template <class Time>
    UInt8 run(std::span<const Event<Time>> events) {
        for (size_t begin = 0, end = 0; begin < events.size(); begin = end) {
            const UInt64 time = events[begin].time;
            UInt32 present = 0;
            for (; end < events.size() && events[end].time == time; ++end) {
                if (events[end].bits == 0 && rules_.strictOrder && reached_ != 0) return reached_;
                present |= events[end].bits;
            }
            for (; present != 0; present &= present - 1) {
                const unsigned step = std::countr_zero(present);
                for (size_t at = begin; at < end; ++at) {
                    if ((events[at].bits >> step & 1) != 0 && !take(step, time)) return reached_;
                }
            }
        }
        return reached_;
    }

private:
    /// Returns false once the result is known.
    bool take(unsigned step, UInt64 time) {
        if (step == 0) {
            chains_[0] = {.start = time, .last = time};
        } else if (step < reached_ && rules_.strictDeduplication) {
            return false;
        } else if (step > reached_) {
            return !rules_.strictOrder || reached_ == 0;
        } else if (const Chain before = chains_[step - 1];
                   time - before.start <= rules_.window && (!rules_.strictIncrease || before.last < time)) {
            chains_[step] = {.start = before.start, .last = time};
        } else {
            return true;
        }
        reached_ = std::max(reached_, step + 1);
        return reached_ < rules_.steps;
    }

    struct Chain {
        UInt64 start;
        UInt64 last;
    };

    const FunnelRules& rules_;
    /// For each step reached, the latest chain that ends with it.
    std::array<Chain, kMostConditions> chains_;
    unsigned reached_ = 0;
};

BoundAggregate bindFunnel(AggregateBinding& call) {
    FunnelRules rules{.window = call.unsignedParameter(0), .steps = call.size() - 1};
    for (size_t index = 1; index < call.parameters().size(); ++index) {
        const std::string mode = call.stringParameter(index);
        if (mode == "strict_deduplication") {
            rules.strictDeduplication = true;
        } else if (mode == "strict_order") {
            rules.strictOrder = true;
        } else if (mode == "strict_increase") {
            rules.strictIncrease = true;
        } else {
            fail(ErrorCode::BAD_ARGUMENTS,
                 "The modes of windowFunnel are strict_deduplication, strict_order and strict_increase, not {}",
                 quote(mode));
        }
    }
    return bindEvents(call, TypeId::UInt8, rules.strictOrder,
                      [rules](auto events, ColumnBuilder& out) { out.push(Funnel(rules).run(events)); });
}

/// A pattern such as `(?1).*(?t>60)(?2)`, matched by backtracking over the events at which some condition held.
class SequencePattern {
public:
    SequencePattern(std::string_view text, size_t conditions) {
        static const Re2 kItem(R"((\.\*|\.|\(\?(?:t(<=|<|>=|>|==))?(\d+)\)))");
        items_.push_back({.kind = Kind::Gap});
        for (std::string_view rest = text; !rest.empty();) {
            std::string_view item;
            std::string_view relation;
            std::optional<UInt64> number;
            if (!kItem.consume(rest, item, relation, number)) {
                fail(ErrorCode::SYNTAX_ERROR, "Cannot read the sequence pattern {} from {}", quote(text), quote(rest));
            }
            if (!number) {
                items_.push_back({.kind = item == "." ? Kind::Event : Kind::Gap, .bits = ~UInt32{0}});
            } else if (!relation.empty()) {
                items_.push_back(delay(relation, *number));
            } else if (*number >= 1 && *number <= conditions) {
                items_.push_back({.kind = Kind::Event, .bits = UInt32{1} << (*number - 1)});
            } else {
                fail(ErrorCode::BAD_ARGUMENTS, "The sequence pattern names condition {}, and there are {}", *number,
                     conditions);
            }
        }
    }

    /// The number of matches that do not overlap, up to `most`.
    template <class Time>
    UInt64 count(std::span<const Event<Time>> all, UInt64 most) const {
        PodVector<Event<UInt64>> events;
        for (const Event<Time>& event : all) {
            if (event.bits != 0) events.push_back({.time = event.time, .bits = event.bits});
        }
        UInt64 matches = 0;
        for (size_t start = 0; matches < most && (start < events.size() || most == 1); ++matches) {
            const std::optional<size_t> end = match(events, start);
            if (!end) break;
            start = std::max(*end, start + 1);
        }
        return matches;
    }

private:
    enum class Kind : UInt8 { Event, Gap, Delay };

    /// A Gap and a Delay pass over any events. A Delay then needs the time since the last matched event to be in range.
    struct Item {
        Kind kind;
        UInt32 bits = 0;
        Int128 least = 0;
        Int128 most = ~UInt64{0};
    };
    struct Attempt {
        size_t item;
        size_t event;
        size_t lastMatched;
    };

    static Item delay(std::string_view relation, Int128 time) {
        Item item{.kind = Kind::Delay};
        if (relation[0] != '<') item.least = relation == ">" ? time + 1 : time;
        if (relation[0] != '>') item.most = relation == "<" ? time - 1 : time;
        return item;
    }

    /// The end of the earliest match at or after `start`.
    std::optional<size_t> match(std::span<const Event<UInt64>> events, size_t start) const {
        constexpr size_t kStepsBetweenChecks = 1 << 16;
        std::vector<Attempt> alternatives{{.item = 0, .event = start, .lastMatched = start}};
        for (size_t steps = 1; !alternatives.empty(); ++steps) {
            if (steps % kStepsBetweenChecks == 0) checkCancelled();
            const auto [index, at, lastMatched] = alternatives.back();
            alternatives.pop_back();
            if (index == items_.size()) return at;
            const Item& item = items_[index];
            if (at == events.size()) {
                if (item.kind != Kind::Event && item.least == 0) alternatives.push_back({index + 1, at, lastMatched});
            } else if (item.kind == Kind::Event) {
                if ((events[at].bits & item.bits) != 0) alternatives.push_back({index + 1, at + 1, at});
            } else {
                // Reaching a gap later could match nothing new, so the choices made before it are never retried.
                if (item.kind == Kind::Gap) alternatives.clear();
                const UInt64 waited = events[at].time - events[lastMatched].time;
                if (waited > item.most) continue;
                alternatives.push_back({index, at + 1, lastMatched});
                if (waited >= item.least) alternatives.push_back({index + 1, at, at});
            }
        }
        return {};
    }

    std::vector<Item> items_;
};

auto sequences(TypeId result, UInt64 most) {
    return [=](AggregateBinding& call) {
        const SequencePattern pattern(call.stringParameter(0), call.size() - 1);
        return bindEvents(call, result, false,
                          [=](auto events, ColumnBuilder& out) { out.appendValue(pattern.count(events, most)); });
    };
}

struct Retention {
    struct State {
        UInt32 bits = 0;
    };

    size_t conditions;

    static void add(State& state, UInt32 bits) { state.bits |= bits; }
    static void merge(State& state, const State& later) { state.bits |= later.bits; }
    void result(State& state, ColumnBuilder& out) const {
        for (size_t index = 0; index < conditions; ++index)
            out.child().push<UInt8>(state.bits & (state.bits >> index) & 1);
        out.endArray();
    }
};

BoundAggregate bindRetention(AggregateBinding& call) {
    return call.returns(aggregateOf(DataType::array(TypeId::UInt8), Retention{call.size()}), {conditionBits(call, 0)});
}

void define(AggregateRegistry& registry) {
    registry.add({"windowFunnel",
                  "window[, mode, ...])(time, condition, ...",
                  "The most conditions that held one after another, within a window of time from the first.",
                  "windowFunnel(2)(number, number = 0, number = 2, number = 3) => 2",
                  {2, kMostConditions + 1},
                  bindFunnel,
                  {1, kAny}});
    registry.add({"sequenceMatch",
                  "pattern)(time, condition, ...",
                  "Whether the events match a pattern of `(?N)`, `.`, `.*` and `(?t>N)`.",
                  "sequenceMatch('(?1)(?t>2)(?2)')(number, number = 0, number = 3) => 1",
                  {2, kMostConditions + 1},
                  sequences(TypeId::UInt8, 1),
                  {1}});
    registry.add({"sequenceCount",
                  "pattern)(time, condition, ...",
                  "How many times the events match a pattern, without overlap.",
                  "sequenceCount('(?1)(?2)')(number, number % 2 = 0, number % 2 = 1) => 2",
                  {2, kMostConditions + 1},
                  sequences(TypeId::UInt64, ~UInt64{0}),
                  {1}});
    registry.add({"retention",
                  "condition, ...",
                  "For each condition, whether it held in some row, and the first one did too.",
                  "retention(number = 0, number = 3, number = 9) => [1,1,0]",
                  {2, kMostConditions},
                  bindRetention});
}

const AggregateFamily kFamily("Events", define);

}  // namespace
}  // namespace millrace
