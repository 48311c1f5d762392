# An application with the gateway beside it, on localhost:8081 and localhost:50051. Needs Kubernetes 1.29.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: your-app
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: your-app }
  template:
    metadata:
      labels: { app.kubernetes.io/name: your-app }
    spec:
      terminationGracePeriodSeconds: 90
      containers:
        - name: app
          image: your-app:1.0.0
      initContainers:
        # restartPolicy makes it a sidecar: ready before the application starts, and stopped after it.
        - name: serdegate
          restartPolicy: Always
          image: serdegate:0.2.0
          envFrom:
            - configMapRef: { name: serdegate }
            - secretRef: { name: serdegate-storage }
          env:
            # Named here so that no pod starts without it: the default catalog would die with the pod's disk.
            - name: SERDEGATE_CATALOG
              valueFrom:
                secretKeyRef: { name: serdegate, key: catalog }
            # Only this pod can reach the API, so it needs no credentials.
            - { name: SERDEGATE_HOST, value: 127.0.0.1 }
          ports:
            - { name: serdegate-admin, containerPort: 9464 }
          startupProbe:
            httpGet: { path: /readyz, port: 9464 }
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: 9464 }
            timeoutSeconds: 5
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            # The gateway reads this limit and stays within it.
            limits: { memory: 256Mi }
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
          volumeMounts:
            - { name: serdegate-scratch, mountPath: /data, subPath: data }
            - { name: serdegate-scratch, mountPath: /tmp, subPath: tmp }
      volumes:
        # Spool files of requests in flight. Nothing that was acknowledged is here.
        - name: serdegate-scratch
          emptyDir: { sizeLimit: 10Gi }
