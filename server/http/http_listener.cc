#include "server/http/http_listener.h"

#include <atomic>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/strand.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http.hpp>
#include <optional>
#include <thread>

#include "absl/strings/strip.h"
#include "core/base/limits.h"
#include "core/base/status.h"
#include "server/http/gateway.h"

namespace longtail {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using Error = boost::system::error_code;

constexpr size_t kMostConnections = 512;
constexpr auto kIdleTime = std::chrono::seconds(60);
constexpr auto kDrainTime = std::chrono::seconds(3);

struct Shared {
  Node& node;
  bool on_loopback = true;
  std::atomic<size_t> connections = 0;
  std::atomic<size_t> handling = 0;   // Requests that a handler has.
  std::atomic<size_t> answering = 0;  // Those, and ones whose answers are being written.
  std::atomic<bool> stopping = false;
};

// One connection. It lives as long as a read, a handler or a write holds it.
class Session : public std::enable_shared_from_this<Session> {
 public:
  Session(tcp::socket socket, Shared& shared) : stream_(std::move(socket)), shared_(shared) {
    ++shared_.connections;
  }
  ~Session() { --shared_.connections; }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  void ReadHeader() {
    parser_.emplace().body_limit(limits::kMessageBytes);
    stream_.expires_after(kIdleTime);
    http::async_read_header(stream_, buffer_, *parser_, Then(&Session::ReadBody));
  }

 private:
  std::function<void(Error, size_t)> Then(void (Session::*next)(Error)) {
    return [self = shared_from_this(), next](Error error, size_t /*bytes*/) {
      ((*self).*next)(error);
    };
  }

  void ReadBody(Error error) {
    if (error) return Handle(error);
    if (parser_->get()[http::field::expect] == "100-continue") {
      // So few bytes fit in any socket's buffer, and the client sends the body anyway if they do
      // not.
      std::ignore = stream_.socket().non_blocking(true, error);
      stream_.socket().write_some(asio::buffer(std::string_view("HTTP/1.1 100 Continue\r\n\r\n")),
                                  error);
    }
    http::async_read(stream_, buffer_, *parser_, Then(&Session::Handle));
  }

  void Handle(Error error) {
    if (error && (error == http::error::end_of_stream ||
                  error.category() != make_error_code(http::error::body_limit).category())) {
      return;
    }
    ++shared_.answering;
    if (error == http::error::body_limit) {
      return Write(
          HttpError(413, absl::StrCat("the body is over ", limits::kMessageBytes, " bytes")),
          false);
    }
    if (error) return Write(HttpError(400, error.message()), false);
    ++shared_.handling;
    const auto done = [self = shared_from_this()](HttpResponse answer) {
      asio::post(self->stream_.get_executor(), [self, answer = std::move(answer)]() mutable {
        self->Write(std::move(answer), self->parser_->keep_alive());
        --self->shared_.handling;
      });
    };
    if (shared_.stopping) return done(HttpError(503, "the server is stopping"));
    const auto& request = parser_->get();
    Answer(shared_.node,
           {request.method_string(), request.target(), request[http::field::host],
            request[http::field::origin], request[http::field::content_type], request.body(),
            shared_.on_loopback},
           done);
  }

  void Write(HttpResponse answer, bool keep_alive) {
    response_ = {};
    response_.result(answer.status);
    response_.set(http::field::content_type, "application/json");
    response_.keep_alive(keep_alive && !shared_.stopping);
    if (parser_->get().method() != http::verb::head) {
      response_.body() = std::move(answer.body) + "\n";
    }
    response_.prepare_payload();
    stream_.expires_after(kIdleTime);
    http::async_write(stream_, response_, Then(&Session::Written));
  }

  void Written(Error error) {
    --shared_.answering;
    if (!error && response_.keep_alive()) ReadHeader();
  }

  boost::beast::tcp_stream stream_;
  Shared& shared_;
  boost::beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::string_body>> parser_;
  http::response<http::string_body> response_;
};

class HttpListener : public Listener {
 public:
  // Throws if the address cannot be had.
  HttpListener(Node& node, const std::string& address, size_t threads)
      : shared_{node}, acceptor_(context_, Resolve(address)) {
    shared_.on_loopback = acceptor_.local_endpoint().address().is_loopback();
    address_ =
        absl::StrCat(address.substr(0, address.rfind(':')), ":", acceptor_.local_endpoint().port());
    Accept();
    for (size_t i = 0; i < threads; ++i) threads_.emplace_back([this] { context_.run(); });
  }

  ~HttpListener() override {
    shared_.stopping = true;
    const auto deadline = std::chrono::steady_clock::now() + kDrainTime;
    while (shared_.handling > 0 ||
           (shared_.answering > 0 && std::chrono::steady_clock::now() < deadline)) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    context_.stop();
  }

  std::string address() const override { return address_; }

 private:
  tcp::endpoint Resolve(const std::string& address) {
    const size_t colon = address.rfind(':');
    const std::string host(
        absl::StripSuffix(absl::StripPrefix(address.substr(0, colon), "["), "]"));
    return *tcp::resolver(context_).resolve(host, address.substr(colon + 1)).begin();
  }

  void Accept() {
    acceptor_.async_accept(asio::make_strand(context_), [this](Error error, tcp::socket socket) {
      if (!error && shared_.connections < kMostConnections) {
        std::ignore = socket.set_option(tcp::no_delay(true), error);
        const auto executor = socket.get_executor();
        asio::post(executor, [session = std::make_shared<Session>(std::move(socket), shared_)] {
          session->ReadHeader();
        });
      }
      Accept();
    });
  }

  Shared shared_;
  asio::io_context context_;
  tcp::acceptor acceptor_;
  std::string address_;
  std::vector<std::jthread> threads_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Listener>> ListenHttp(Node& node, const std::string& address,
                                                     size_t threads) {
  try {
    return std::make_unique<HttpListener>(node, address, threads);
  } catch (const boost::system::system_error& error) {
    return absl::UnavailableError(
        absl::StrCat("cannot listen on ", address, ": ", error.code().message()));
  }
}

}  // namespace longtail
