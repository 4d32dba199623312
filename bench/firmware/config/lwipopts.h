// lwIP with no operating system: IPv4 and TCP, on the loopback interface.
#define NO_SYS 1
#define SYS_LIGHTWEIGHT_PROT 0
#define LWIP_NETCONN 0
#define LWIP_SOCKET 0
#define LWIP_STATS 0

#define LWIP_HAVE_LOOPIF 1
#define LWIP_NETIF_LOOPBACK 1

#define MEM_ALIGNMENT 4
#define MEM_SIZE (24 << 10)
#define TCP_SND_BUF (4 * TCP_MSS)
