libpolgrad_a_SOURCES += src/env/env.c src/env/env.h src/env/sketch.c src/env/sketch.h
lane_sources += \
	src/env/acrobot.c \
	src/env/cartpole.c \
	src/env/cartpole_gym.c \
	src/env/control.h \
	src/env/mountaincar.c \
	src/env/pendulum.c \
	src/env/tasks.c

# The tasks whose model is known.
libpolgrad_a_SOURCES += \
	src/env/bandit.c \
	src/env/cassandra.c src/env/cassandra.h src/env/cassandra_parse.c \
	src/env/classroom.c \
	src/env/features.c src/env/features_csv.c \
	src/env/garnet.c \
	src/env/grid.c \
	src/env/lqr.c src/env/lqr.h src/env/lqr_json.c \
	src/env/mdp.c src/env/mdp.h src/env/mdp_env.c src/env/mdp_order.c \
	src/env/models.h \
	src/env/taxi.c

# The user's own environments.
libpolgrad_a_SOURCES += \
	src/env/child.c src/env/child.h \
	src/env/gym.c \
	src/env/plugin.c \
	src/env/scalar.c src/env/scalar.h
pkgdata_DATA = src/env/gym_adapter.py
