#include "pipeline/Pipe.h"

#include "base/Error.h"
#include "pipeline/BasicTransforms.h"
#include "pipeline/Routing.h"

namespace millrace {
namespace {

void requireSameLayout(const Header& left, const Header& right) {
    if (!sameLayout(left, right)) {
        fail(ErrorCode::LOGICAL_ERROR, "Streams of ({}) cannot stand for ({})", describe(left), describe(right));
    }
}

}  // namespace

Pipe::Pipe(SourcePtr source) : header_(source->header()) { streams_.push_back(&add(std::move(source)).output()); }

Pipe::Pipe(const Header& header, Sources sources) : header_(header) {
    if (sources.empty()) sources.push_back(makeSource(header));
    for (SourcePtr& source : sources) streams_.push_back(&add(std::move(source)).output());
}

Pipe::Pipe(Pipe&& other) noexcept = default;

Pipe& Pipe::operator=(Pipe&& other) noexcept {
    // In this order, because the resources outlive the processors.
    processors_ = std::move(other.processors_);
    resources_ = std::move(other.resources_);
    streams_ = std::move(other.streams_);
    header_ = std::move(other.header_);
    return *this;
}

Pipe::~Pipe() = default;

void Pipe::setHeader(Header header) {
    requireSameLayout(header_, header);
    header_ = std::move(header);
}

void Pipe::hold(std::shared_ptr<const void> resource) { resources_.push_back(std::move(resource)); }

Processor& Pipe::add(ProcessorPtr processor) { return *processors_.emplace_back(std::move(processor)); }

OutputPort* Pipe::extend(OutputPort& from, ProcessorPtr processor) {
    connect(from, processor->input());
    return &add(std::move(processor)).output();
}

void Pipe::addSimpleTransform(const TransformFactory& make) {
    for (OutputPort*& stream : streams_) stream = extend(*stream, make(header_));
    header_ = streams_.front()->header();
}

void Pipe::addTransform(ProcessorPtr transform) {
    if (transform->inputCount() != streams_.size()) {
        fail(ErrorCode::LOGICAL_ERROR, "{} has {} inputs for {} streams", transform->name(), transform->inputCount(),
             streams_.size());
    }
    const Processor& added = add(std::move(transform));
    for (size_t i = 0; i < streams_.size(); ++i) connect(*streams_[i], added.input(i));
    streams_.clear();
    for (size_t i = 0; i < added.outputCount(); ++i) streams_.push_back(&added.output(i));
    header_ = streams_.front()->header();
}

void Pipe::resize(size_t streams) {
    if (streams != streams_.size()) addTransform(std::make_unique<Resize>(header_, streams_.size(), streams));
}

void Pipe::concatenate() {
    if (streams_.size() > 1) addTransform(std::make_unique<Concat>(header_, streams_.size()));
}

void Pipe::mergeInOrder() { addTransform(std::make_unique<OrderedMerge>(header_, streams_.size())); }

void Pipe::addOrderedTransform(size_t threads, const TransformFactory& make) {
    resize(1);
    if (threads <= 1) {
        addSimpleTransform(make);
        return;
    }
    addTransform(makeTransform("NumberingTransform", header_, header_, [next = size_t{0}](Chunk& chunk) mutable {
        chunk.info = std::make_shared<ChunkOrder>(next++);
    }));
    resize(threads);
    addSimpleTransform(make);
    mergeInOrder();
}

std::vector<OutputPort*> Pipe::addSignallingSinks(const SinkFactory& makeSink) {
    std::vector<OutputPort*> signals;
    for (OutputPort* stream : std::exchange(streams_, {})) {
        SinkPtr sink = makeSink(header_);
        sink->addDoneSignal();
        signals.push_back(extend(*stream, std::move(sink)));
    }
    return signals;
}

Processor& Pipe::joinSignals(const std::vector<OutputPort*>& signals, std::function<void()> action, size_t outputs) {
    Processor& barrier = add(std::make_unique<Barrier>(signals.size(), outputs, std::move(action)));
    for (size_t i = 0; i < signals.size(); ++i) connect(*signals[i], barrier.input(i));
    return barrier;
}

std::vector<OutputPort*> Pipe::addGatedSources(const std::vector<OutputPort*>& signals, std::function<void()> action,
                                               Sources sources) {
    const Processor& barrier = joinSignals(signals, std::move(action), sources.size());
    std::vector<OutputPort*> outputs;
    for (size_t i = 0; i < sources.size(); ++i) {
        sources[i]->addGate();
        outputs.push_back(extend(barrier.output(i), std::move(sources[i])));
    }
    return outputs;
}

void Pipe::addBarrier(const SinkFactory& makeSink, std::function<void()> between, Sources sources) {
    streams_ = addGatedSources(addSignallingSinks(makeSink), std::move(between), std::move(sources));
    header_ = streams_.at(0)->header();
}

void Pipe::addTrailingSources(Sources sources) {
    if (sources.empty()) return;
    std::vector<OutputPort*> signals;
    for (OutputPort*& stream : streams_) {
        stream = extend(*stream, std::make_unique<EndSignal>(header_));
        signals.push_back(&stream->owner().output(1));
    }
    std::ranges::copy(addGatedSources(signals, {}, std::move(sources)), std::back_inserter(streams_));
}

void Pipe::adopt(Pipe& other) {
    std::ranges::move(std::exchange(other.resources_, {}), std::back_inserter(resources_));
    std::ranges::move(std::exchange(other.processors_, {}), std::back_inserter(processors_));
}

void Pipe::unite(Pipe other) {
    requireSameLayout(other.header_, header_);
    adopt(other);
    std::ranges::copy(other.streams_, std::back_inserter(streams_));
}

Pipe unitePipes(std::vector<Pipe> pipes) {
    Pipe united = std::move(pipes.front());
    for (size_t i = 1; i < pipes.size(); ++i) united.unite(std::move(pipes[i]));
    return united;
}

}  // namespace millrace
