#include "connection.h"

#include "clock.h"
#include "driver.h"
#include "lwip/init.h"
#include "lwip/netif.h"
#include "lwip/sys.h"
#include "lwip/tcp.h"
#include "lwip/timeouts.h"

enum { PORT = 443 };

u32_t sys_now(void) { return clock_milliseconds(); }

static err_t on_received(void *argument, struct tcp_pcb *pcb, struct pbuf *packet, err_t error) {
  struct end *end = argument;
  CHECK(error == ERR_OK && pcb == end->pcb);
  if (!packet)
    end->is_open = false;
  else if (end->received)
    pbuf_cat(end->received, packet);
  else
    end->received = packet;
  return ERR_OK;
}

static err_t on_connected(void *argument, struct tcp_pcb *pcb, err_t error) {
  CHECK(error == ERR_OK);
  *(struct end *)argument = (struct end){.pcb = pcb, .is_open = true};
  tcp_recv(pcb, on_received);
  tcp_nagle_disable(pcb);
  return ERR_OK;
}

void connection_poll(void) {
  netif_poll_all();
  sys_check_timeouts();
}

void connection_open(struct end *client, struct end *server) {
  const ip_addr_t loopback = IPADDR4_INIT_BYTES(127, 0, 0, 1);
  lwip_init();
  struct tcp_pcb *listener = tcp_new(), *caller = tcp_new();
  CHECK(listener && caller && tcp_bind(listener, &loopback, PORT) == ERR_OK);
  listener = tcp_listen(listener);
  CHECK(listener);
  tcp_arg(listener, server);
  tcp_accept(listener, on_connected);
  tcp_arg(caller, client);
  CHECK(tcp_connect(caller, &loopback, PORT, on_connected) == ERR_OK);
  while (!client->is_open || !server->is_open)
    connection_poll();
  CHECK(tcp_close(listener) == ERR_OK);
}

void connection_close(struct end *client, struct end *server) {
  CHECK(tcp_shutdown(client->pcb, false, true) == ERR_OK);
  while (server->is_open)
    connection_poll();
  CHECK(tcp_close(server->pcb) == ERR_OK);
  while (client->is_open)
    connection_poll();
  CHECK(!client->received && !server->received);
}

size_t connection_send(struct end *end, const void *bytes, size_t size) {
  size = LWIP_MIN(size, tcp_sndbuf(end->pcb));
  err_t error = tcp_write(end->pcb, bytes, size, TCP_WRITE_FLAG_COPY);
  CHECK((error == ERR_OK || error == ERR_MEM) && tcp_output(end->pcb) == ERR_OK);
  return error == ERR_OK ? size : 0;
}

size_t connection_receive(struct end *end, void *bytes, size_t size) {
  if (!end->received)
    return 0;
  size = pbuf_copy_partial(end->received, bytes, size, 0);
  end->received = pbuf_free_header(end->received, size);
  tcp_recved(end->pcb, size);
  return size;
}
