#include "server/http/http_listener.h"

#include <openssl/ssl.h>

#include <atomic>
#include <boost/asio/dispatch.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <deque>
#include <optional>
#include <thread>

#include "core/base/limits.h"
#include "core/base/status.h"
#include "server/access/address.h"
#include "server/http/gateway.h"

namespace longtail {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using Error = boost::system::error_code;
using Clock = std::chrono::steady_clock;
using Socket = asio::basic_stream_socket<tcp, asio::io_context::executor_type>;

constexpr size_t kMostConnections = 4096;
// Beast's limit on a header leaves out chunks' headers and trailers, and it throws at a longer
// field.
constexpr size_t kBufferBytes = 64 << 10;
// Longer than the 600 for which Google's load balancer reuses a connection.
constexpr auto kIdleTime = std::chrono::seconds(620);
constexpr auto kFirstRequestTime = std::chrono::seconds(10);

struct Shared {
  const Front& front;
  std::optional<asio::ssl::context> tls;
  bool on_loopback = true;
  std::atomic<size_t> connections = 0;
  std::atomic<size_t> body_bytes = 0;
  std::atomic<size_t> handling = 0;   // Requests that a handler has.
  std::atomic<size_t> answering = 0;  // Those, and ones whose answers are being written.
  std::atomic<bool> stopping = false;
};

// One connection, on one thread. It lives as long as a read, a handler or a write holds it.
class Session : public std::enable_shared_from_this<Session> {
 public:
  Session(Socket socket, Shared& shared)
      : socket_(std::move(socket)), timer_(socket_.get_executor()), shared_(shared) {
    ++shared_.connections;
  }
  ~Session() {
    shared_.body_bytes -= body_bytes_;
    --shared_.connections;
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  void Start() {
    deadline_ = Clock::now() + kFirstRequestTime;
    Watch();
    if (!shared_.tls) return ReadHeader({});
    tls_.emplace(socket_, *shared_.tls)
        .async_handshake(asio::ssl::stream_base::server,
                         [self = shared_from_this()](Error error) { self->ReadHeader(error); });
  }

 private:
  struct Then {
    void operator()(Error error, size_t /*bytes*/) const { ((*self).*next)(error); }

    std::shared_ptr<Session> self;
    void (Session::*next)(Error);
  };

  void OnStream(const auto& use) { tls_ ? use(*tls_) : use(socket_); }

  // One slow timer, which looks at a deadline, costs less than setting one for each step.
  void Watch() {
    timer_.expires_after(std::chrono::seconds(2));
    timer_.async_wait([weak = weak_from_this()](Error error) {
      const auto self = weak.lock();
      if (error || !self) return;
      if (Clock::now() < self->deadline_) return self->Watch();
      std::ignore = self->socket_.close(error);
    });
  }

  void ReadHeader(Error error) {
    if (error) return;
    parser_.emplace().body_limit(limits::kMessageBytes);
    OnStream([&](auto& stream) {
      http::async_read_header(stream, buffer_, *parser_, Then{shared_from_this(), &Session::Admit});
    });
  }

  void Admit(Error error) {
    if (error) return Fail(error);
    const auto& request = parser_->get();
    auto routed =
        Route(shared_.front, {request.method_string(), request.target(), request[http::field::host],
                              request[http::field::origin], request[http::field::content_type],
                              request[http::field::authorization], shared_.on_loopback});
    if (auto* answer = std::get_if<HttpResponse>(&routed)) return Answer(*answer);
    call_ = std::get<HttpCall>(routed);
    deadline_ = Clock::now() + kTransferTime;
    if (request[http::field::expect] == "100-continue") {
      return Send("HTTP/1.1 100 Continue\r\n\r\n", &Session::ReadBody);
    }
    ReadBody({});
  }

  void ReadBody(Error error) {
    // What came with the header is taken at once, without a turn through the event loop.
    if (!error && !parser_->is_done() && buffer_.size() > 0 && !parser_->chunked()) {
      buffer_.consume(parser_->put(buffer_.data(), error));
    }
    if (error) return Fail(error);
    const size_t bytes = parser_->get().body().size();
    shared_.body_bytes += bytes - std::exchange(body_bytes_, bytes);
    if (shared_.body_bytes > kMostBodyBytes) {
      return Answer(HttpError(429, "too many large requests are in progress"));
    }
    if (parser_->is_done()) return Handle();
    buffer_.reserve(kBufferBytes);
    OnStream([&](auto& stream) {
      http::async_read_some(stream, buffer_, *parser_,
                            Then{shared_from_this(), &Session::ReadBody});
    });
  }

  void Fail(Error error) {
    if (error == http::error::body_limit) {
      Answer(HttpError(413, absl::StrCat("the body is over ", limits::kMessageBytes, " bytes")));
    } else if (error == http::error::header_limit) {
      Answer(HttpError(431, "the header is over 8192 bytes"));
    } else if (error != http::error::end_of_stream &&
               error.category() == make_error_code(http::error::body_limit).category()) {
      Answer(HttpError(400, error.message()));
    }
  }

  void Handle() {
    deadline_ = Clock::time_point::max();
    ++shared_.handling;
    const auto done = [self = shared_from_this()](HttpResponse answer) {
      asio::dispatch(self->socket_.get_executor(), [self, answer = std::move(answer)] {
        self->Answer(answer);
        --self->shared_.handling;
      });
    };
    if (shared_.stopping) return done(HttpError(503, "the server is stopping"));
    call_.Run(parser_->get().body(), done);
  }

  void Answer(const HttpResponse& answer) {
    ++shared_.answering;
    shared_.body_bytes -= std::exchange(body_bytes_, 0);
    keep_alive_ = parser_->is_done() && parser_->keep_alive() && shared_.front.ready;
    std::string text = absl::StrCat(
        "HTTP/1.1 ", answer.status, " ",
        Absl(http::obsolete_reason(static_cast<http::status>(answer.status))),
        "\r\nContent-Type: ", Absl(answer.content_type), "\r\nContent-Length: ", answer.body.size(),
        "\r\nConnection: ", keep_alive_ ? "keep-alive" : "close",
        "\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff"
        "\r\nCross-Origin-Resource-Policy: same-origin"
        "\r\nContent-Security-Policy: default-src 'self'; frame-ancestors 'none'\r\n",
        answer.status == 401 ? "WWW-Authenticate: Bearer\r\n" : "",
        answer.status == 405 ? "Allow: POST\r\n" : "", "\r\n");
    if (parser_->get().method() != http::verb::head) text += answer.body;
    deadline_ = Clock::now() + kTransferTime;
    Send(std::move(text), &Session::Written);
  }

  void Send(std::string text, void (Session::*next)(Error)) {
    outgoing_ = std::move(text);
    OnStream([&](auto& stream) {
      asio::async_write(stream, asio::buffer(outgoing_), Then{shared_from_this(), next});
    });
  }

  void Written(Error error) {
    --shared_.answering;
    outgoing_ = std::string();
    if (keep_alive_) {
      deadline_ = Clock::now() + kIdleTime;
      return ReadHeader(error);
    }
    // Closing on a body that is still coming would reset the connection, and lose the answer.
    deadline_ = Clock::now() + std::chrono::seconds(2);
    if (!error) std::ignore = socket_.shutdown(tcp::socket::shutdown_send, error);
    Discard(error);
  }

  void Discard(Error error) {
    if (error) return;
    buffer_.clear();
    socket_.async_read_some(buffer_.prepare(kBufferBytes),
                            Then{shared_from_this(), &Session::Discard});
  }

  Socket socket_;
  std::optional<asio::ssl::stream<Socket&>> tls_;
  asio::steady_timer timer_;
  Clock::time_point deadline_;
  Shared& shared_;
  boost::beast::flat_buffer buffer_{kBufferBytes};
  std::optional<http::request_parser<http::string_body>> parser_;
  HttpCall call_;
  size_t body_bytes_ = 0;
  std::string outgoing_;
  bool keep_alive_ = false;
};

class HttpListener : public Listener {
 public:
  // Throws if the address cannot be had.
  HttpListener(const Front& front, const std::string& address) : shared_{front} {
    if (front.tls.context) {
      SSL_CTX_up_ref(front.tls.context.get());
      shared_.tls.emplace(front.tls.context.get());
    }
    for (size_t i = 0; i < front.threads; ++i) loops_.emplace_back(1);
    const auto [host, port] = SplitAddress(address);
    acceptor_.emplace(loops_[0], tcp::resolver(loops_[0]).resolve(host, port).begin()->endpoint());
    pause_.emplace(loops_[0]);
    shared_.on_loopback = acceptor_->local_endpoint().address().is_loopback();
    address_ = WithPort(address, acceptor_->local_endpoint().port());
    Accept();
    for (asio::io_context& loop : loops_) {
      threads_.emplace_back([&loop, work = asio::make_work_guard(loop)] { loop.run(); });
    }
  }

  ~HttpListener() override {
    shared_.stopping = true;
    const auto deadline = Clock::now() + kDrainTime;
    while (shared_.handling > 0 || (shared_.answering > 0 && Clock::now() < deadline)) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    for (asio::io_context& loop : loops_) loop.stop();
  }

  std::string address() const override { return address_; }

 private:
  void Accept() {
    asio::io_context& loop = loops_[accepted_++ % loops_.size()];
    acceptor_->async_accept(loop, [this, &loop](Error error, Socket socket) {
      if (error) {  // Most likely there are no descriptors left, and trying at once would spin.
        pause_->expires_after(std::chrono::milliseconds(50));
        return pause_->async_wait([this](Error /*error*/) { Accept(); });
      }
      if (shared_.connections < kMostConnections) {
        std::ignore = socket.set_option(tcp::no_delay(true), error);
        asio::post(loop, [session = std::make_shared<Session>(std::move(socket), shared_)] {
          session->Start();
        });
      }
      Accept();
    });
  }

  Shared shared_;
  std::deque<asio::io_context> loops_;  // One for each thread.
  std::optional<tcp::acceptor> acceptor_;
  std::optional<asio::steady_timer> pause_;
  size_t accepted_ = 0;
  std::string address_;
  std::vector<std::jthread> threads_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Listener>> ListenHttp(const Front& front,
                                                     const std::string& address) {
  try {
    return std::make_unique<HttpListener>(front, address);
  } catch (const boost::system::system_error& error) {
    return absl::UnavailableError(
        absl::StrCat("cannot listen on ", address, ": ", error.code().message()));
  }
}

}  // namespace longtail
