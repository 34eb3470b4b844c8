#include "cli/client.h"

#include <fmt/ranges.h>

#include "cli/output.h"
#include "shared/base/random_id.h"

namespace sidekey {
namespace {

constexpr Millis first_contact_patience{5000};
// Long enough for an operator to restart both coordinators.
constexpr Millis outage_patience{300'000};
constexpr Millis quiet_wait{5000};

}  // namespace

Client::Client(const std::vector<std::string>& addresses, Endpoint* neighbour, TokenSource token)
    : place_(fmt::to_string(fmt::join(addresses, ", "))),
      endpoint_(neighbour, std::move(token)),
      link_(endpoint_, clock_, addresses) {
  link_.tick();
}

void Client::on_message(PeerId peer, Message message) {
  if (auto* welcome = std::get_if<Welcome>(&message)) link_.on_welcome(peer, std::move(*welcome));
  if (auto* reply = std::get_if<Reply>(&message);
      reply != nullptr && unanswered_.erase(reply->id) > 0)
    replies_[reply->id] = std::move(*reply);
}

void Client::tick() {
  link_.tick();
  if (link_.master() == nullptr ||
      std::exchange(sent_generation_, link_.generation()) == link_.generation())
    return;
  for (const auto& [id, request] : unanswered_) endpoint_.send(link_.master()->peer, request);
}

uint64_t Client::send(Body body) {
  const uint64_t id = ++last_request_;
  const Request& request = unanswered_[id] = {.id = id, .body = std::move(body)};
  if (link_.master() != nullptr) endpoint_.send(link_.master()->peer, request);
  return id;
}

void Client::wait_until(const std::function<bool()>& done) {
  const Millis start = clock_.now();
  Millis had_master = start;
  // A server's own client has no user to tell.
  bool told = place_ == Endpoint::neighbour_address;
  while (!done()) {
    if (take_over_) take_over_();
    endpoint_.deliver(*this);
    const Millis now = clock_.now();
    if (check_) check_(now - start);
    if (link_.master() != nullptr) {
      had_master = now;
      continue;
    }
    const auto heard = link_.last_heard();
    // A directory's lock shows that there is a holder, which may be slow to open the log.
    if (!heard && now - start > (take_over_ ? outage_patience : first_contact_patience))
      fail(ErrorKind::unavailable, "no sidekey coordinator answers at {}{}{}", place_,
           link_.rebuffs().empty() ? "" : ": ", link_.rebuffs());
    if (heard && now - std::max(*heard, had_master) > outage_patience)
      fail(ErrorKind::unavailable,
           "lost the coordinators at {}; a job that was started carries on when they are back",
           place_);
    if (now - had_master > quiet_wait && !std::exchange(told, true))
      tell(take_over_ ? fmt::format("Waiting for the sidekey that holds {}...", place_)
                      : "Waiting for a master...");
  }
}

Reply Client::await_reply(uint64_t request) {
  wait_until([&] { return replies_.contains(request); });
  Reply reply = std::move(replies_.extract(request).mapped());
  if (const auto* failure = std::get_if<Failure>(&reply.body)) rethrow(*failure);
  return reply;
}

// The master refuses a request that is stamped from too far back, and an idle client hears nothing.
const Welcome& Client::recent_welcome() {
  constexpr Millis age_max{2000};
  // The answer to the greeting comes before the answer to the call.
  if (const auto heard = link_.last_heard(); heard && clock_.now() - *heard > age_max) {
    link_.tick();
    call<ProcessList>(ListProcesses());
  }
  wait_until([&] { return link_.master() != nullptr; });
  return link_.master()->welcome;
}

void Client::write(Write write) {
  write.known_revision = recent_welcome().revision;
  if (writer_.empty()) writer_ = random_id();
  write.writer = writer_;
  write.sequence = last_request_ + 1;

  call<Written>(std::move(write));
}

JobStatus Client::submit(Submit submit) {
  submit.request_id = random_id();
  submit.first_possible_job = recent_welcome().next_job;
  return call<JobStatus>(std::move(submit));
}

}  // namespace sidekey
