whittle = $(or $(shell whittle flags $(1) --compiler="$(CC)"),$(error whittle flags failed))
CFLAGS := -Oz -Werror -flto=thin $(call whittle,clang)
LDFLAGS := $(call whittle,lto)

whittled: main.o keys.o names.o
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@
