// A TCP connection over lwIP's loopback interface, with both of its ends in this program.
#ifndef CONNECTION_H
#define CONNECTION_H

#include <stdbool.h>
#include <stddef.h>

struct end {
  struct tcp_pcb *pcb;
  struct pbuf *received;
  bool is_open;
};

void connection_open(struct end *client, struct end *server);
void connection_close(struct end *client, struct end *server);

// Delivers the packets that wait, and runs the timers.
void connection_poll(void);

// Both return how many bytes they moved, which may be none.
size_t connection_send(struct end *end, const void *bytes, size_t size);
size_t connection_receive(struct end *end, void *bytes, size_t size);

#endif
