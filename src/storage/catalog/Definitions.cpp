#include "storage/catalog/Definitions.h"

#include "sql/Parser.h"
#include "sql/Statement.h"
#include "storage/catalog/DataDirectory.h"

namespace millrace {
namespace {

ObjectKey keyOf(const ObjectRecord& object) {
    return {.kind = object.kind, .database = object.database, .name = object.name};
}

}  // namespace

const std::shared_ptr<const ast::CreateTable>& DefinedObject::definition() const {
    std::call_once(parsed_, [&] {
        const auto statement = parseStatement(record.definition);
        definition_ = {statement, &std::get<ast::CreateTable>(statement->body)};
    });
    return definition_;
}

const ast::ExpressionPtr& DefinedObject::lambda() const {
    std::call_once(parsed_, [&] { lambda_ = parseExpression(record.definition); });
    return lambda_;
}

ObjectPtr Draft::find(const ObjectKey& key) const {
    for (const Objects* objects : {&changes_, &committed_}) {
        if (const auto found = objects->find(key); found != objects->end()) return found->second;
    }
    return nullptr;
}

std::vector<ObjectPtr> Draft::list(ObjectRecord::Kind kind, std::string_view database) const {
    Objects merged;
    for (const Objects* objects : {&changes_, &committed_}) {
        for (auto at = objects->lower_bound({.kind = kind, .database = std::string(database)});
             at != objects->end() && at->first.kind == kind && at->first.database == database; ++at) {
            merged.insert(*at);
        }
    }
    std::vector<ObjectPtr> present;
    for (const auto& [key, object] : merged) {
        if (object) present.push_back(object);
    }
    return present;
}

void Draft::put(ObjectPtr object) {
    ObjectPtr& place = changes_[keyOf(object->record)];
    place = std::move(object);
}

void Draft::erase(const ObjectRecord& object) { changes_[keyOf(object)] = nullptr; }

/// One transaction's edits.
class Definitions::Redefinition final : public Change {
public:
    explicit Redefinition(Definitions& definitions)
        : definitions_(definitions), draft_(std::in_place, definitions.objects_) {}

    void add(std::function<void(Draft&)> change) {
        const std::scoped_lock lock(definitions_.mutex_);
        change(*draft_);
        edits_.push_back(std::move(change));
    }

    MetadataStore* store() const override { return definitions_.store_; }

    void check() override {
        const std::scoped_lock lock(definitions_.mutex_);
        draft_.emplace(definitions_.objects_);
        for (const auto& change : edits_) change(*draft_);
    }

    void record() override {
        if (!store()) return;
        std::set<UInt64> surviving;
        for (const auto& [key, object] : draft_->changes()) {
            if (object) surviving.insert(object->record.id);
        }
        for (const auto& [key, object] : draft_->changes()) {
            if (const ObjectPtr old = definitions_.read([&](const Draft& now) { return now.find(key); })) {
                store()->erase(old->record);
                if (key.kind == ObjectRecord::Kind::Table && !surviving.contains(old->record.id))
                    store()->eraseData(old->record.id);
            }
            if (object) store()->put(object->record);
        }
    }

    void publish() override {
        const std::scoped_lock lock(definitions_.mutex_);
        for (const auto& [key, object] : draft_->changes()) {
            definitions_.objects_.erase(key);
            if (object) definitions_.objects_.emplace(key, object);
        }
        definitions_.materializedViews_.reset();
    }

private:
    Definitions& definitions_;
    std::vector<std::function<void(Draft&)>> edits_;
    std::optional<Draft> draft_;
};

Definitions::Definitions(MetadataStore* store) : store_(store) {
    for (ObjectRecord& object : store ? store->objects() : std::vector{defaultDatabase()}) {
        ObjectPtr& place = objects_[keyOf(object)];
        place = std::make_shared<DefinedObject>(std::move(object));
    }
}

Definitions::Views Definitions::materializedViews() const {
    const std::scoped_lock lock(mutex_);
    if (materializedViews_) return *materializedViews_;
    Views views;
    for (const auto& [key, object] : objects_) {
        if (key.kind != ObjectRecord::Kind::Table || object->hidden || !object->definition()->materialized) continue;
        views.push_back(object->definition());
    }
    return materializedViews_.emplace(std::move(views));
}

void Definitions::edit(Transaction& transaction, std::function<void(Draft&)> change) {
    if (!transaction.find<Redefinition>()) transaction.add(std::make_shared<Redefinition>(*this));
    transaction.find<Redefinition>()->add(std::move(change));
}

}  // namespace millrace
