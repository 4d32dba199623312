// lwIP's port to this compiler. Its defaults suit, and its assertions go the way of NDEBUG's.
#define LWIP_NOASSERT
