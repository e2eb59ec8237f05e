#include "formats/binary/rows/Binding.h"

#include "base/Error.h"
#include "base/Quoting.h"
#include "formats/ColumnMatching.h"

namespace millrace {
namespace {

using Form = Binding::Form;
using Kind = Shape::Kind;

/// A schema may lead back to itself, so that the search for a name need not end by itself.
constexpr size_t kMaxSteps = 1'000'000;

/// A column, and the name that it has within the value being bound. It has none if it is that whole value.
struct Target {
    Place place;
    std::optional<std::string> name;
};
using Targets = std::vector<Target>;

std::string matchingKey(std::string name) {
    std::erase(name, '.');
    return looseName(name);
}

/// `b`, of the name `a.b` or `a_b` and the prefix `a`.
std::optional<std::string> afterPrefix(const std::string& name, const std::string& prefix) {
    if (prefix.empty() || name.size() <= prefix.size() + 1 ||
        (name[prefix.size()] != '.' && name[prefix.size()] != '_'))
        return {};
    if (matchingKey(name.substr(0, prefix.size())) != matchingKey(prefix)) return {};
    return name.substr(prefix.size() + 1);
}

std::string_view kindName(const Shape& shape) {
    if (shape.isScalar()) return "a single value";
    if (shape.isList()) return "a list";
    return shape.kind == Kind::Record ? "a record" : "of a kind that is not supported";
}

void prune(Binding& binding, const std::function<bool(Place)>& isDropped) {
    std::erase_if(binding.places, isDropped);
    std::erase_if(binding.unmatched, isDropped);
    if (binding.places.empty()) {
        binding.form = Form::Skipped;
        binding.members.clear();
        return;
    }
    binding.place = binding.places.front();
    for (Binding& member : binding.members) prune(member, isDropped);
}

}  // namespace

class RowMapping::Binder {
public:
    Binder(RowMapping& mapping, const Settings& settings) : mapping_(mapping), settings_(settings) {}

    Binding bind(const Shape::Member& member, const Targets& targets, size_t depth) {
        step(depth);
        const Shape& shape = *member.shape;
        Binding binding{.kind = shape.kind, .tag = member.tag, .id = mapping_.bindingCount_++, .shape = &shape};
        if (targets.empty()) return binding;
        binding.form = Form::Other;
        binding.place = targets.front().place;
        binding.fallback = member.fallback;
        for (const Target& target : targets) binding.places.push_back(target.place);

        const DataType& type = mapping_.parts_[binding.place].type;
        if (shape.kind == Kind::Union) {
            for (const Shape::Member& branch : shape.members)
                binding.members.push_back(bind(branch, targets, depth + 1));
        } else if (shape.isList()) {
            binding.members.push_back(bind(shape.members[0], elementsOf(shape, targets), depth + 1));
        } else if (shape.kind == Kind::Record) {
            bindRecord(binding, targets, depth);
        } else if (shape.isScalar() && type.physical() < Physical::Array && !targets.front().name) {
            binding.form = Form::Scalar;
            const std::string& column = mapping_.header_[mapping_.parts_[binding.place].column].name;
            binding.scalar =
                std::make_unique<ScalarMapping>(shape, type, column, mapping_.schema_.conventions, settings_);
        } else if (shape.kind != Kind::Null) {
            refuse(shape, binding.place);
        }
        return binding;
    }

private:
    void step(size_t depth) {
        if (++steps_ > kMaxSteps || depth > kMaxNesting)
            fail(ErrorCode::TOO_DEEP_RECURSION, "The schema is too large, or nests over {} deep", kMaxNesting);
    }

    [[noreturn]] void refuse(const Shape& shape, Place place) const {
        fail(ErrorCode::ILLEGAL_COLUMN, "Column {} has {:.200} where its field is {}", mapping_.columnName(place),
             mapping_.parts_[place].type, kindName(shape));
    }

    Targets elementsOf(const Shape& list, Targets targets) const {
        for (Target& target : targets) {
            const Part& part = mapping_.parts_[target.place];
            if (part.type.physical() != Physical::Array) refuse(list, target.place);
            target.place = part.firstChild;
        }
        return targets;
    }

    void bindRecord(Binding& binding, const Targets& targets, size_t depth) {
        const Shape& record = *binding.shape;
        const Part& part = mapping_.parts_[binding.place];
        std::vector<Targets> shares(record.members.size());
        if (targets.front().name) {
            binding.unmatched = share(record, targets, shares, depth);
        } else if (part.type.isTuple()) {
            binding.form = Form::Tuple;
            binding.unmatched = shareElements(record, part, shares, depth);
        } else if (record.members.size() == 1) {
            binding.form = Form::Wrapper;
            shares[0] = targets;
        } else {
            refuse(record, binding.place);
        }
        for (size_t i = 0; i < shares.size(); ++i)
            binding.members.push_back(bind(record.members[i], shares[i], depth + 1));
    }

    std::vector<Place> shareElements(const Shape& record, const Part& tuple, std::vector<Targets>& shares,
                                     size_t depth) {
        const size_t count = tuple.type.children().size();
        Targets named;
        for (const std::string& name : tuple.type.elementNames())
            named.push_back({.place = static_cast<Place>(tuple.firstChild + named.size()), .name = name});
        if (named.size() == 2 && named[0].name == "keys" && named[1].name == "values" &&
            std::ranges::contains(record.members, "key", &Shape::Member::name)) {
            named = {{.place = named[0].place, .name = "key"}, {.place = named[1].place, .name = "value"}};
        }
        std::vector<Place> unmatched = share(record, named, shares, depth);
        if (unmatched.size() < named.size()) return unmatched;
        if (count != shares.size()) {
            fail(ErrorCode::ILLEGAL_COLUMN, "Column {} has {:.200} where its field has {} members of other names",
                 quoteIfNeeded(mapping_.header_[tuple.column].name), tuple.type, shares.size());
        }
        for (Place i = 0; i < count; ++i) shares[i] = {{.place = tuple.firstChild + i}};
        return {};
    }

    /// Gives each of the named targets to a member of the record, and returns those that have none.
    std::vector<Place> share(const Shape& record, Targets targets, std::vector<Targets>& shares, size_t depth) {
        const auto matchWhole = [&](const auto& keyOf) {
            std::map<std::string, std::deque<size_t>> free;
            for (size_t i = 0; i < shares.size(); ++i) {
                if (shares[i].empty() && !record.members[i].name.empty())
                    free[keyOf(record.members[i].name)].push_back(i);
            }
            std::erase_if(targets, [&](const Target& target) {
                const auto found = free.find(keyOf(*target.name));
                if (found == free.end() || found->second.empty()) return false;
                shares[found->second.front()] = {{.place = target.place}};
                found->second.pop_front();
                return true;
            });
        };
        matchWhole(std::identity());
        if (!targets.empty()) matchWhole(matchingKey);
        std::erase_if(targets, [&](const Target& target) {
            for (size_t i = 0; i < shares.size(); ++i) {
                if (!shares[i].empty() && !shares[i].front().name) continue;
                std::optional<std::string> rest = afterPrefix(*target.name, record.members[i].name);
                if (!rest || !reaches(*record.members[i].shape, *rest, depth + 1)) continue;
                shares[i].push_back({.place = target.place, .name = std::move(rest)});
                return true;
            }
            return false;
        });
        std::vector<Place> unmatched;
        for (const Target& target : targets) unmatched.push_back(target.place);
        return unmatched;
    }

    /// Whether a name leads to a member of a record in the shape.
    bool reaches(const Shape& shape, const std::string& name, size_t depth) {
        step(depth);
        const std::string key = matchingKey(name);
        return std::ranges::any_of(shape.members, [&](const Shape::Member& member) {
            if (shape.kind != Kind::Record) return reaches(*member.shape, name, depth + 1);
            if (matchingKey(member.name) == key) return true;
            const std::optional<std::string> rest = afterPrefix(name, member.name);
            return rest && reaches(*member.shape, *rest, depth + 1);
        });
    }

    RowMapping& mapping_;
    const Settings& settings_;
    size_t steps_ = 0;
};

RowMapping::RowMapping(Schema schema, Header header, const Settings& settings)
    : schema_(std::move(schema)), header_(std::move(header)) {
    Targets columns;
    for (const Field& field : header_) {
        columns.push_back({.place = static_cast<Place>(parts_.size()), .name = field.name});
        parts_.push_back({.type = field.type, .column = parts_.size()});
    }
    for (size_t place = 0; place < parts_.size(); ++place) {
        parts_[place].firstChild = parts_.size();
        const Part part = parts_[place];
        if (part.type.physical() < Physical::Array) continue;
        for (const DataType& child : part.type.children()) parts_.push_back({.type = child, .column = part.column});
    }
    row_ = Binder(*this, settings).bind({.shape = schema_.row}, columns, 0);
}

void RowMapping::keepOnly(std::span<const size_t> columns) {
    std::vector<bool> kept(header_.size());
    for (const size_t column : columns) kept[column] = true;
    prune(row_, [&](Place place) { return !kept[parts_[place].column]; });
}

void RowMapping::requireAllColumns(std::string_view advice) const {
    if (row_.unmatched.empty()) return;
    fail(ErrorCode::THERE_IS_NO_COLUMN, "The schema has no field for column {}{}", columnName(row_.unmatched.front()),
         advice);
}

void RowMapping::requireAnyColumn(ErrorCode code) const {
    if (row_.unmatched.size() == header_.size())
        fail(code, "The schema has no field for any of the columns ({:.500})", describe(header_));
}

std::string RowMapping::columnName(Place place) const { return quoteIfNeeded(header_[parts_[place].column].name); }

}  // namespace millrace
