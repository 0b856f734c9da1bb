# One `recorder watch --all` on each node. Build the image first, with jfr-recorder's wheel in it.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: jfr-recorder
spec:
  selector:
    matchLabels:
      app: jfr-recorder
  template:
    metadata:
      labels:
        app: jfr-recorder
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9737"
    spec:
      hostPID: true
      automountServiceAccountToken: false
      containers:
        - name: watch
          image: jfr-recorder:latest
          imagePullPolicy: IfNotPresent
          command: [recorder, watch, --all, -o, /recordings, --listen, "$(POD_IP):9737"]
          env:
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
          ports:
            - name: metrics
              containerPort: 9737
          securityContext:
            runAsUser: 0
            # A runtime's own profile lets a container reach only those with the same one.
            appArmorProfile:
              type: Unconfined
            capabilities:
              drop: [ALL]
              add: [SYS_PTRACE, KILL, SETUID, SETGID, DAC_OVERRIDE, CHOWN, FOWNER]
          resources:
            requests:
              cpu: 20m
              memory: 128Mi
            limits:
              memory: 512Mi
          volumeMounts:
            - name: recordings
              mountPath: /recordings
      volumes:
        - name: recordings
          hostPath:
            path: /var/lib/jfr-recorder
            type: DirectoryOrCreate
