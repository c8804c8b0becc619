libpolgrad_a_SOURCES += \
	src/env/drawing.c \
	src/env/env.c \
	src/env/external/child.c \
	src/env/external/gym.c \
	src/env/external/plugin.c \
	src/env/external/scalar.c \
	src/env/formula/draw.c \
	src/env/formula/legend.c \
	src/env/formula/task.c \
	src/env/lqr/json.c \
	src/env/lqr/lqr.c \
	src/env/mdp/bandit.c \
	src/env/mdp/cassandra.c \
	src/env/mdp/cassandra_parse.c \
	src/env/mdp/cassandra_token.c \
	src/env/mdp/classroom.c \
	src/env/mdp/features.c \
	src/env/mdp/features_csv.c \
	src/env/mdp/file.c \
	src/env/mdp/garnet.c \
	src/env/mdp/grid.c \
	src/env/mdp/labels.c \
	src/env/mdp/map.c \
	src/env/mdp/mdp.c \
	src/env/mdp/npz.c \
	src/env/mdp/order.c \
	src/env/mdp/sample.c \
	src/env/mdp/table.c \
	src/env/mdp/taxi.c \
	src/env/mdp/transitions_csv.c
lane_sources += \
	src/env/control/acrobot.c \
	src/env/control/cartpole.c \
	src/env/control/cartpole_gym.c \
	src/env/control/mountaincar.c \
	src/env/control/pendulum.c \
	src/env/tasks.c
pkgdata_DATA = src/env/external/gym_adapter.py src/env/external/gym_table.py
